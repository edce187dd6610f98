# Lists the JSON report on the input as one fact to a line: each key, and each
# value. Where a key's path matches $varies, only the type of its value is listed,
# and not even that for null, which stands for what was not measured.

# Functions that are equally hot may come in any order, so they go by name. Those
# that only call others are too many to keep.
def elements:
  to_entries[]
  | if .value | type == "object" and has("self") and has("kind") then
      select(.value.self.samples > 0 or .value.file == "/tmp/app/app.js") | .key = .value.name
    else . end;

# A shape is a path without the places in its arrays.
def facts($path; $shape):
  $shape,
  if type == "object" then
    to_entries[] | .key as $key | .value | facts("\($path).\($key)"; "\($shape).\($key)")
  elif type == "array" then
    "\($shape) array", (elements | .key as $key | .value | facts("\($path)[\($key)]"; "\($shape)[]"))
  elif $shape | test($varies) then values | "\($shape) \(type)"
  else "\($path) \(tojson)"
  end;

facts("json"; "json")
