package tutorial

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

type object = map[string]any

// example runs the platform guide's code in one language, and reads its result into out.
type example func(input object, out any)

func inEachLanguage(t *testing.T, test func(*testing.T, example)) {
	t.Parallel()
	for language, c := range map[string]struct{ program, file, opening string }{
		"php": {"php", "guide.php", "<?php\n"},
		"js":  {"node", "guide.mjs", ""},
	} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			code := c.opening
			for _, block := range fencedBlock.FindAllStringSubmatch(read(t, filepath.Join(root, "docs", "platform.md")), -1) {
				if block[1] == language {
					code += block[2]
				}
			}
			script := filepath.Join(t.TempDir(), c.file)
			require.NoError(t, os.WriteFile(script, []byte(code+read(t, filepath.Join("testdata", "platform."+language))), 0o600))
			test(t, func(input object, out any) {
				t.Helper()
				stdin, err := json.Marshal(input)
				require.NoError(t, err)
				ctx, cancel := context.WithTimeout(t.Context(), scriptTimeout)
				defer cancel()
				command := exec.CommandContext(ctx, c.program, script)
				command.Stdin, command.Env = bytes.NewReader(stdin), []string{"PATH=" + os.Getenv("PATH")}
				printed, err := command.CombinedOutput()
				require.NoError(t, err, "%s", printed)
				require.NoError(t, json.Unmarshal(printed, out), "%s", printed)
			})
		})
	}
}

func TestThePlatformGuidesTokenBuys(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, call example) {
		w, _ := testkit.StartSelling(t)
		api := w.Start(testkit.Setting("SEKALI_JWT_ISSUER", ""), testkit.Setting("SEKALI_JWT_AUDIENCE", ""))
		// The second id puts the characters that base64url replaces into the token.
		for learner, user := range map[string]any{"75": 75, "é???>>>~~~": "é???>>>~~~"} {
			var token string
			call(object{"call": "token", "user": user, "secret": testkit.Tokens.Secret}, &token)
			assert.Equal(t, learner, api.WithToken(token).Enroll(testkit.Order()).Paid(t).LearnerID)
		}
	})
}

func TestThePlatformGuideAcceptsOnlyGenuineFreshEvents(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, call example) {
		secretOf := func(text string) string { return "whsec_" + base64.StdEncoding.EncodeToString([]byte(text)) }
		secret, deliveries := secretOf(strings.Repeat("\xfb\xff", 16)), make(chan object, 1)
		platform := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			body, err := io.ReadAll(r.Body)
			assert.NoError(t, err)
			headers := object{}
			for name := range r.Header {
				headers[strings.ToLower(name)] = r.Header.Get(name)
			}
			deliveries <- object{"call": "event", "headers": headers, "body": string(body), "secret": secret}
		}))
		t.Cleanup(platform.Close)
		w, api := testkit.StartSelling(t, testkit.Setting("SEKALI_EVENTS_URL", platform.URL), testkit.Setting("SEKALI_EVENTS_SECRET", secret))
		sale := func(learner string) object {
			api.As(learner).Enroll(testkit.Order()).Paid(t)
			api.Work()
			return testkit.Await(t, deliveries)
		}
		verify := func(delivery, changes object) (event object) {
			delivery = maps.Clone(delivery)
			maps.Copy(delivery, changes)
			call(delivery, &event)
			return event
		}

		w.Clock.Advance(-10 * time.Minute)
		stale := sale("learner-1")
		assert.Nil(t, verify(stale, nil), "stale")

		w.Clock.Advance(10 * time.Minute)
		fresh := sale("pelajar-é")
		event := verify(fresh, nil)
		require.Equal(t, "access.began", event["type"])
		assert.Equal(t, "pelajar-é", event["data"].(object)["learner_id"])

		stale["headers"].(object)["webhook-timestamp"] = fresh["headers"].(object)["webhook-timestamp"]
		assert.Nil(t, verify(stale, nil), "stale, with a new time")
		assert.Nil(t, verify(fresh, object{"body": stale["body"]}), "tampered")
		assert.Nil(t, verify(fresh, object{"secret": secretOf("another")}), "another secret")
		assert.Nil(t, verify(fresh, object{"headers": object{}}), "unsigned")
	})
}

func TestThePlatformGuidesCatchUpKeepsPurchasesMadeMeanwhile(t *testing.T) {
	inEachLanguage(t, func(t *testing.T, call example) {
		const pageSize, course = 100, testkit.CourseID + "/"
		_, api := testkit.StartSelling(t)
		held := []string{course + "refunded", course + "while-paging", course + "while-revoking"}
		for i := range pageSize + 1 {
			api.As(testkit.Learner(i)).Enroll(testkit.Order()).Paid(t)
			held = append(held, course+testkit.Learner(i))
		}
		api.As("org/missed|1").Enroll(testkit.Order()).Paid(t)

		// Each purchase comes after Sekali has made a reply, and before the platform reads it.
		lastPage, revoking := testkit.Order(), testkit.Order()
		slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			reply := httptest.NewRecorder()
			api.App.Handler.ServeHTTP(reply, r)
			if strings.Contains(reply.Body.String(), `"next_cursor":null`) {
				assert.Equal(t, http.StatusCreated, api.As("while-paging").Enroll(lastPage).Status)
			} else if r.URL.Query().Get("learner_id") == "while-revoking" {
				assert.Equal(t, http.StatusCreated, api.As("while-revoking").Enroll(revoking).Status)
			}
			w.WriteHeader(reply.Code)
			_, _ = reply.Body.WriteTo(w)
		}))
		t.Cleanup(slow.Close)

		var changes map[string][]bool
		key := testkit.Tokens.Mint("platform", time.Now().Add(time.Hour), "service")
		call(object{"call": "catch-up", "url": slow.URL, "key": key, "held": held}, &changes)
		assert.Equal(t, map[string][]bool{
			course + "org/missed|1":   {true},
			course + "refunded":       {false},
			course + "while-paging":   {true},
			course + "while-revoking": {false, true},
		}, changes)
	})
}
