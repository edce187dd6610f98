#include "cmd/profbox/doctor.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "cmd/profbox/applets.h"
#include "lib/base/message.h"
#include "lib/format/json.h"
#include "lib/proc/outcome.h"

/* From good to bad. */
enum verdict {
	READY,
	LIMITED,
	NOT_READY,
};

static const char *const verdict_names[] = { "ready", "limited", "not ready" };

static const char *const platform_names[] = {
	[PLATFORM_PLAIN] = "Linux",
	[PLATFORM_ANDROID] = "Android",
	[PLATFORM_CONTAINER] = "container",
};

struct doctor {
	struct supervisor sv;
	struct json json;
	FILE *out;
};

struct finding {
	bool met;
	struct problem problem;
};

static bool has_subreaper(struct supervisor *sv, struct problem *problem)
{
	return sv->subreaper || getpid() == 1 ||
	       problem_set(
		       problem, "run it on a real kernel, not under qemu-user",
		       "there are no subreapers, so a workload's orphans will be left running");
}

static const struct need own_needs[] = {
	{ NULL, "subreaper", has_subreaper, .optional = true },
	{ 0 },
};

static void describe_machine(struct doctor *doctor)
{
	const char *platform = platform_names[platform_detect()];
	const long page_size = sysconf(_SC_PAGESIZE);
	struct utsname system = { 0 };

	uname(&system);
	report(doctor->out,
	       "profbox " VERSION " on %s: %s, kernel %s, %ld kB pages, uid %u",
	       platform, system.machine, system.release, page_size / 1024,
	       geteuid());
	json_string(&doctor->json, "platform", platform);
	json_string(&doctor->json, "machine", system.machine);
	json_string(&doctor->json, "kernel", system.release);
	json_integer(&doctor->json, "page_bytes", page_size);
	json_integer(&doctor->json, "uid", geteuid());
}

static void describe_need(struct doctor *doctor, const struct need *need,
			  const struct finding *finding)
{
	struct json *json = &doctor->json;

	if (!finding->met) {
		report(doctor->out, "    %s", finding->problem.text);
		report(doctor->out, "      remedy: %s",
		       finding->problem.remedy);
	}
	json_object(json, NULL);
	json_string(json, "name", need->name);
	json_bool(json, "met", finding->met);
	json_bool(json, "optional", need->optional);
	json_string(json, "problem",
		    finding->met ? NULL : finding->problem.text);
	json_string(json, "remedy",
		    finding->met ? NULL : finding->problem.remedy);
	json_end(json);
}

static int examine_backend(struct doctor *doctor, const char *applet,
			   const struct need *needs, size_t count)
{
	struct finding *findings = calloc(count, sizeof *findings);
	struct json *json = &doctor->json;
	enum verdict verdict = READY;

	if (!findings)
		return fail_memory();
	for (size_t i = 0; i < count; i++) {
		findings[i].met =
			needs[i].is_met(&doctor->sv, &findings[i].problem);
		if (!findings[i].met && verdict != NOT_READY)
			verdict = needs[i].optional ? LIMITED : NOT_READY;
	}
	report(doctor->out, "%-18s %-9s %s", applet,
	       needs->backend ? needs->backend : "-", verdict_names[verdict]);
	json_object(json, NULL);
	json_string(json, "applet", applet);
	json_string(json, "backend", needs->backend);
	json_bool(json, "ready", verdict != NOT_READY);
	json_string(json, "status", verdict_names[verdict]);
	json_array(json, "needs");
	for (size_t i = 0; i < count; i++)
		describe_need(doctor, &needs[i], &findings[i]);
	json_end(json);
	json_end(json);
	free(findings);
	return 0;
}

static bool share_backend(const struct need *a, const struct need *b)
{
	return a->backend && b->backend ? !strcmp(a->backend, b->backend)
					: a->backend == b->backend;
}

static int examine_applet(struct doctor *doctor, const char *applet,
			  const struct need *needs)
{
	int status = 0;

	while (needs->name && !supervisor_stopping(&doctor->sv)) {
		size_t count = 1;

		while (needs[count].name && share_backend(needs, &needs[count]))
			count++;
		status |= examine_backend(doctor, applet, needs, count);
		needs += count;
	}
	return status;
}

static int examine_all(struct doctor *doctor)
{
	doctor->out = json_report_stream(&doctor->json);
	json_begin(&doctor->json);
	describe_machine(doctor);
	report(doctor->out, "%-18s %-9s %s", "APPLET", "BACKEND", "STATUS");
	json_array(&doctor->json, "backends");

	int status = examine_applet(doctor, "profbox", own_needs);

	for (const struct applet *applet = applets; applet->usage; applet++)
		status |= examine_applet(doctor, applet->usage->name,
					 applet->needs);
	json_end(&doctor->json);
	return json_finish(&doctor->json,
			   outcome_of_batch(&doctor->sv, status));
}

int doctor_examine(const char *json_path)
{
	struct doctor doctor;

	if (supervisor_open(&doctor.sv))
		return STATUS_FAILURE;

	int status = json_open(&doctor.json, json_path);

	if (!status)
		status = examine_all(&doctor);
	supervisor_close(&doctor.sv);
	return status;
}
