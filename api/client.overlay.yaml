overlay: 1.0.0
info:
  title: Where the Go client differs from what would be generated
  version: 1.0.0
actions:
  # A merge patch has to tell null from a field that is left out.
  - target: $.components.schemas.CoursePatch
    update: {x-go-type: 'map[string]any'}
  # A server of an earlier release refuses a field that it does not know, even a null.
  - target: $.components.schemas.CourseRequest.properties[?(@.nullable == true)]
    update: {x-omitempty: true}
  # PutCourse was released without parameters. A request editor can set If-Match.
  - target: $.paths['/api/courses/{id}'].put.parameters
    remove: true
