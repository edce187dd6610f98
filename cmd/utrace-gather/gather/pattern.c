/*
 * Nothing is compiled, and nothing backtracks. Each part of the pattern takes
 * the set of places in the line where it may start, and gives those where it
 * ends.
 */
#include "cmd/utrace-gather/gather/pattern.h"

#include <ctype.h>
#include <string.h>

#include "cmd/utrace-gather/word.h"
#include "lib/base/text.h"

enum {
	DEPTH_MAX = 16,
	REPEATS_MAX = 255,
	STEPS_MAX = 100000,
};

struct places {
	uint64_t words[(PATTERN_LINE_MAX + 1) / 64];
};

struct matcher {
	const char *at, *fault;
	const char *line;
	size_t length;
	int depth, steps;
};

static bool has(const struct places *set, size_t place)
{
	return set->words[place / 64] >> place % 64 & 1;
}

/* Says whether any was new. */
static bool unite(struct places *set, const struct places *more)
{
	uint64_t added = 0;

	for (size_t i = 0; i < LENGTH(set->words); i++) {
		added |= more->words[i] & ~set->words[i];
		set->words[i] |= more->words[i];
	}
	return added;
}

static void refuse(struct matcher *m, const char *fault)
{
	if (!m->fault)
		m->fault = fault;
	m->at = "";
}

static bool is_of_class(struct matcher *m, const char *name, int c)
{
	static const struct {
		char name[9];
		int (*test)(int);
	} classes[] = {
		{ "alnum:]", isalnum }, { "alpha:]", isalpha },
		{ "blank:]", isblank }, { "cntrl:]", iscntrl },
		{ "digit:]", isdigit }, { "graph:]", isgraph },
		{ "lower:]", islower }, { "print:]", isprint },
		{ "punct:]", ispunct }, { "space:]", isspace },
		{ "upper:]", isupper }, { "xdigit:]", isxdigit },
	};

	for (size_t i = 0; i < LENGTH(classes); i++) {
		if (starts_with(name, classes[i].name)) {
			m->at = name + strlen(classes[i].name);
			return classes[i].test(c);
		}
	}
	refuse(m, "there is no such class of characters");
	return false;
}

static bool is_in_brackets(struct matcher *m, int c)
{
	const bool negated = *m->at == '^';
	bool found = false;

	m->at += negated;
	for (const char *first = m->at;
	     *m->at && (*m->at != ']' || m->at == first);) {
		const uint8_t *at = (const uint8_t *)m->at;
		const bool is_range = at[1] == '-' && at[2] && at[2] != ']';

		if (starts_with(m->at, "[:")) {
			found |= is_of_class(m, m->at + 2, c);
			continue;
		}
		found |= c >= at[0] && c <= at[is_range ? 2 : 0];
		m->at += is_range ? 3 : 1;
	}
	if (*m->at)
		m->at++;
	else
		refuse(m, "a [ is not closed");
	return found != negated;
}

static bool is_escaped(struct matcher *m, int c)
{
	const int letter = (uint8_t)*m->at;

	if (!letter || isdigit(letter)) {
		refuse(m, "a \\ needs a letter or a sign after it");
		return false;
	}
	m->at++;
	if (!strchr("dswDSW", letter))
		return c == letter;
	return (tolower(letter) == 'd' ? !!isdigit(c)
		: tolower(letter) == 's'
			? !!isspace(c)
			: is_word_character((char)c)) != !!isupper(letter);
}

/* Step over a simple part. How far it goes from a place: 0, 1, or -1. */
static int try_simple(struct matcher *m, size_t place)
{
	const int c = (uint8_t)m->line[place], sign = (uint8_t)*m->at++;

	if (sign == '^' || sign == '$')
		return place == (sign == '^' ? 0 : m->length) ? 0 : -1;
	if (sign == '\\' && *m->at == 'b') {
		m->at++;
		return is_word_character((char)c) !=
				       (place &&
					is_word_character(m->line[place - 1]))
			       ? 0
			       : -1;
	}

	const bool fits = sign == '['	 ? is_in_brackets(m, c)
			  : sign == '\\' ? is_escaped(m, c)
					 : sign == '.' || sign == c;

	return fits && place < m->length ? 1 : -1;
}

/* NOLINTBEGIN(misc-no-recursion): DEPTH_MAX bounds it. */
static struct places match_choice(struct matcher *m, const struct places *from);

static struct places match_part(struct matcher *m, const char *part,
				const struct places *from)
{
	struct places to = { 0 };

	m->at = m->fault ? "" : part;
	if (++m->steps > STEPS_MAX || m->depth > DEPTH_MAX)
		refuse(m, "it is too involved");
	if (!*m->at)
		return to;
	if (*part == '(') {
		m->at++;
		m->depth++;
		to = match_choice(m, from);
		m->depth--;
		if (*m->at == ')')
			m->at++;
		else
			refuse(m, "a ( is not closed");
		return to;
	}
	for (size_t place = 0; place <= m->length && !m->fault; place++) {
		if (place && !has(from, place))
			continue;
		m->at = part;

		const int size = try_simple(m, place);

		if (size >= 0 && has(from, place))
			to.words[(place + (size_t)size) / 64] |=
				UINT64_C(1) << (place + (size_t)size) % 64;
	}
	return to;
}

static void parse_repeats(struct matcher *m, uint64_t *least, uint64_t *most)
{
	const char sign = *m->at;

	*least = *most = 1;
	if (!sign || !strchr("*+?{", sign))
		return;
	m->at++;
	*least = sign == '+';
	*most = sign == '?' ? 1 : UINT64_MAX;
	if (sign == '{') {
		const bool has_least = scan_number(&m->at, REPEATS_MAX, least);

		if (*m->at != ',')
			*most = *least;
		else if (*++m->at != '}')
			scan_number(&m->at, REPEATS_MAX, most);
		if (!has_least || *most < *least || *m->at++ != '}')
			refuse(m, "a count is {N}, {N,} or {N,M}, up to 255");
	}
	/* Whether it is greedy makes no difference to a yes or a no. */
	m->at += *m->at == '?';
}

static struct places match_repeated(struct matcher *m,
				    const struct places *from)
{
	const char *const part = m->at;
	struct places last = match_part(m, part, from), all = { 0 };
	uint64_t least, most;

	parse_repeats(m, &least, &most);

	const char *const rest = m->at;

	if (!least)
		all = *from;
	for (uint64_t count = 1; count <= most; count++) {
		if (count > 1)
			last = match_part(m, part, &last);
		if (count >= least && !unite(&all, &last))
			break;
	}
	m->at = m->fault ? "" : rest;
	return all;
}

static struct places match_choice(struct matcher *m, const struct places *from)
{
	struct places all = { 0 };

	do {
		struct places reached = *from;

		while (*m->at && *m->at != '|' && *m->at != ')') {
			if (strchr("*+?{", *m->at))
				refuse(m, "there is nothing to repeat");
			reached = match_repeated(m, &reached);
		}
		unite(&all, &reached);
	} while (*m->at == '|' && m->at++);
	return all;
}

/* NOLINTEND(misc-no-recursion) */

static bool match(struct matcher *m)
{
	struct places anywhere;

	memset(&anywhere, 0, sizeof anywhere);
	for (size_t place = 0; place <= m->length; place++)
		anywhere.words[place / 64] |= UINT64_C(1) << place % 64;

	const struct places ends = match_choice(m, &anywhere);

	if (*m->at)
		refuse(m, "a ) was not opened");
	return !m->fault && unite(&(struct places){ 0 }, &ends);
}

const char *pattern_fault(const char *pattern)
{
	struct matcher m = { pattern, .line = "" };

	match(&m);
	return m.fault;
}

bool pattern_is_in(const char *pattern, const char *line)
{
	return match(&(struct matcher){ pattern, NULL, line,
					strnlen(line, PATTERN_LINE_MAX) });
}
