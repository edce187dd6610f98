# Lists the totals of a d8-perf JSON report: overall, by kind, and for each
# function that has samples of its own or belongs to app.js.
def row($name): "\($name): \(.samples) samples, \(.time_s * 1000 | round) ms";

"\(.samples) samples of \(.report.event), \(.lost_samples) lost",
(.report
 | (("all", "cut_stacks", "unnamed") as $key | .[$key] | row($key)),
   (("javascript", "v8", "gc", "native", "kernel", "unknown") as $kind
    | .kinds[$kind] | row($kind)),
   (.functions[]
    | select(.self.samples > 0 or .file == "/tmp/app/app.js")
    | "self \(.self.samples), total \(.total.samples), \(.kind) \(.name)"
      + " \(.file // "-"):\(.line // 0):\(.column // 0)"))
