// This follows the guide's code, and plays the application that calls it.

set_error_handler(fn ($level, $message) => throw new ErrorException($message));
$in = json_decode(stream_get_contents(STDIN), true);

function catch_up(array $in): array {
    $context = stream_context_create(['http' => ['header' => "Authorization: Bearer $in[key]"]]);
    $get = fn ($path, $query) => json_decode(file_get_contents("$in[url]$path?".http_build_query($query), false, $context), true);
    $changes = [];
    sekali_catch_up($get, function ($course, $learner, $access) use (&$changes) {
        $changes["$course/$learner"][] = $access;
    }, $in['held']);
    return $changes;
}

echo json_encode(match ($in['call']) {
    'token' => sekali_token($in['user'], $in['secret']),
    'event' => sekali_event(fn ($name) => $in['headers'][$name] ?? null, $in['body'], $in['secret']),
    'catch-up' => catch_up($in),
});
