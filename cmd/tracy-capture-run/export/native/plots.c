#include "cmd/tracy-capture-run/export/native/plots.h"

#include <math.h>

enum {
	PLOTS_MAX = 1 << 16,
	COLOR_MASK = 0xffffff,
};

/* A plot's type. The numbers also serve as the type's default format. */
enum plot_type {
	PLOT_USER = 0,	    /* a plain number */
	PLOT_CPU_USAGE = 2, /* a percentage */
	PLOT_POWER = 3,	    /* watts */
};

/* As in a ROLE_PLOT_CONFIG. */
struct PACKED plot_style {
	uint8_t format, has_steps, is_filled;
	uint32_t color;
};

struct PACKED plot_record {
	uint8_t type;
	struct plot_style style;
	uint64_t name;
	double min, max, sum;
};

struct PACKED point_record {
	int64_t time;
	double value;
};

struct plot {
	struct plot_record record;
	bool is_known;
	int64_t last_time; /* of a power report */
	struct spool points;
};

static struct plot *find_plot(struct trace *t, struct rows *plots,
			      const struct item *item, enum plot_type type)
{
	const enum query query = item->type->query;
	const uint64_t name = query ? item_pointer(item) : 0;
	struct plot *plot =
		rows_find(t, plots, trace_name_key(t, query, name) + type,
			  sizeof *plot, PLOTS_MAX);

	if (!plot || plot->is_known)
		return plot;
	plot->is_known = true;
	plot->record = (struct plot_record){ (uint8_t)type,
					     { (uint8_t)type, false, true },
					     name,
					     INFINITY,
					     -INFINITY };
	if (name)
		trace_add_name(t, query, name);
	return plot;
}

static void add_point(struct trace *t, struct plot *plot, int64_t time,
		      double value)
{
	struct plot_record *record = &plot->record;

	if (!trace_has_time(t, time))
		return;
	if (!isfinite(value)) {
		t->omitted[OMITTED_NOT_FINITE]++;
		return;
	}
	if (value < record->min)
		record->min = value;
	if (value > record->max)
		record->max = value;
	record->sum += value;
	spool_push(&t->spill, &plot->points, struct point_record, time, value);
}

/* A report has the microjoules that were used since the previous one. */
static void add_power(struct trace *t, struct plot *plot, const uint8_t *bytes)
{
	const int64_t time = trace_time(t, read64(bytes + AT_FIRST));

	if (plot->last_time && time > plot->last_time)
		add_point(t, plot, time,
			  (double)read64(bytes + AT_SECOND) * 1000 /
				  (double)(time - plot->last_time));
	plot->last_time = time;
}

void native_plots_add(struct trace *t, struct rows *plots,
		      const struct item *item, int64_t time)
{
	const enum role role = item->type->role;
	struct plot *plot = find_plot(t, plots, item,
				      role == ROLE_CLOCK   ? PLOT_CPU_USAGE
				      : role == ROLE_POWER ? PLOT_POWER
							   : PLOT_USER);
	float usage;

	if (!plot)
		return;
	if (role == ROLE_PLOT_CONFIG) {
		memcpy(&plot->record.style, item->bytes + AT_SECOND,
		       sizeof plot->record.style);
		plot->record.style.color &= COLOR_MASK;
	} else if (role == ROLE_CLOCK) {
		memcpy(&usage, item->bytes + AT_SECOND, sizeof usage);
		add_point(t, plot,
			  trace_time(t, read64(item->bytes + AT_FIRST)), usage);
	} else if (role == ROLE_POWER) {
		add_power(t, plot, item->bytes);
	} else {
		add_point(t, plot, time, item_plot_value(item));
	}
}

static bool has_points(const void *row)
{
	return spool_size(&((const struct plot *)row)->points);
}

static void write_plot(struct output *out, const void *row)
{
	static const struct series points = { sizeof(struct point_record),
					      .times = 1,
					      .compare = compare_times };
	const struct plot *plot = row;

	output_bytes(out, &plot->record, sizeof plot->record);
	output_series(out, &plot->points, &points, 0);
}

void native_plots_write(struct output *out, const struct rows *plots)
{
	output_rows(out, plots, has_points, write_plot);
}
