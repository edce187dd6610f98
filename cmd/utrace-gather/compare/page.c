#include "cmd/utrace-gather/compare/page.h"

#include "cmd/utrace-gather/compare/export.h"
#include "cmd/utrace-gather/compare/gate.h"
#include "lib/base/message.h"
#include "lib/format/html.h"

/* clang-format off */
static const char style[] = {
#include "cmd/utrace-gather/compare/page/style.css.inc"
	0 };
static const char body[] = {
#include "cmd/utrace-gather/compare/page/body.html.inc"
	0 };
static const char script[] = {
#include "cmd/utrace-gather/compare/page/workloads.js.inc"
#include "cmd/utrace-gather/compare/page/event.js.inc"
#include "cmd/utrace-gather/compare/page/main.js.inc"
	0 };
/* clang-format on */

int write_comparison_page(FILE *out, const struct comparison *c)
{
	const struct html_page page = { "Comparison", style, body,
					STRINGS(script) };
	struct json data;

	html_begin(&data, out, &page);

	const int status = export_comparison_json(&data, c);

	json_strings(&data, "warnings", message_partial_reasons());
	json_bool(&data, "events_are_inconclusive",
		  gate_events_are_inconclusive(c));
	html_finish(&data, &page);
	return status;
}
