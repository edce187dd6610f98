#include "cmd/utrace-gather/compare/filter/filter.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/utrace-gather/compare/filter/value.h"
#include "cmd/utrace-gather/word.h"
#include "lib/base/text.h"

struct parser {
	const char *filter, *at;
	const struct params *params; /* NULL where nothing is evaluated */
	int depth;
	struct verdict verdict;
	size_t used;
	char texts[4 * FILTER_LENGTH_MAX];
};

static const struct value none;

/* The first problem ends it all: from then on the text is at its end. */
PRINTF(3, 4)
static struct value refuse(struct parser *p, const char *where,
			   const char *format, ...)
{
	va_list args;

	if (!p->verdict.column) {
		va_start(args, format);
		vsnprintf(p->verdict.problem, sizeof p->verdict.problem, format,
			  args);
		va_end(args);
		p->verdict.column = 1;
		for (const char *c = p->filter; c < where; c++)
			p->verdict.column += (*c & 0xc0) != 0x80;
	}
	p->at = strchr(p->at, '\0');
	p->params = NULL;
	return none;
}

static const char *here(struct parser *p)
{
	return p->at += strspn(p->at, " \t\r\n");
}

static bool accept(struct parser *p, const char *token)
{
	const size_t length = strlen(token);

	if (!starts_with(here(p), token) ||
	    (is_word_character(*token) && is_word_character(p->at[length])))
		return false;
	p->at += length;
	return true;
}

static void expect(struct parser *p, const char *token)
{
	if (!accept(p, token))
		refuse(p, p->at, "expected '%s'", token);
}

/* With a NUL after it. */
static char *make_text(struct parser *p, const char *start, size_t size)
{
	char *text = p->texts + p->used;

	if (size >= sizeof p->texts - p->used - 1) {
		refuse(p, p->at, "the texts are too long");
		size = 0;
	}
	*(char *)mempcpy(text, start, size) = '\0';
	p->used += size + !!size;
	return size ? text : p->texts + sizeof p->texts - 1;
}

static struct value parse_expression(struct parser *p);

/* Python skips what cannot change the result, and so what would fail there. */
static struct value parse_if(struct parser *p, bool is_needed,
			     struct value (*parse)(struct parser *))
{
	const struct params *params = p->params;

	if (!is_needed)
		p->params = NULL;

	const struct value value = parse(p);

	if (!p->verdict.column)
		p->params = params;
	return value;
}

static struct value parse_string(struct parser *p)
{
	const char *const quote = p->at, *end = quote + 1;

	for (; *end && *end != *quote; end++)
		end += *end == '\\' && end[1];
	if (!*end)
		return refuse(p, quote, "this quote is not closed");
	p->at = end + 1;

	char *const text = make_text(p, quote + 1, (size_t)(end - quote - 1)),
		    *out = text;

	for (const char *c = text; *c; c++) {
		const bool escapes = *c == '\\' && strchr("\\'\"nt", c[1]);

		c += escapes;
		*out++ = (char)(!escapes    ? *c
				: *c == 'n' ? '\n'
				: *c == 't' ? '\t'
					    : *c);
	}
	*out = '\0';
	return value_text(text);
}

static const char *spell(struct parser *p, struct value value)
{
	char buffer[32];
	const char *text = value_spell(value, buffer);

	return text == buffer ? make_text(p, buffer, strlen(buffer)) : text;
}

/* Python fails on None here; its name must not pass for a parameter's text. */
static const char *need_text(struct parser *p, const char *where,
			     struct value value)
{
	if (p->params && value.type == VALUE_NONE)
		refuse(p, where, "None is no text");
	return spell(p, value);
}

static const char *look_up(struct parser *p, const char *where, const char *key)
{
	const char *text = p->params ? params_get(p->params, key) : "";

	if (!text)
		refuse(p, where, "there is no parameter '%.60s'", key);
	return text ? text : "";
}

static struct value parse_params(struct parser *p, const char *where)
{
	if (accept(p, "[")) {
		const char *key = spell(p, parse_expression(p));

		expect(p, "]");
		return value_text(look_up(p, where, key));
	}
	if (!accept(p, ".") || !accept(p, "get") || !accept(p, "("))
		return refuse(p, p->at,
			      "expected params['NAME'] or params.get('NAME')");

	const char *key = spell(p, parse_expression(p));
	const char *text = p->params ? params_get(p->params, key) : NULL;
	const struct value otherwise =
		accept(p, ",") ? parse_expression(p) : none;

	expect(p, ")");
	return text ? value_text(text) : otherwise;
}

static struct value make_number(struct parser *p, const char *where,
				struct value value, enum value_type type)
{
	if (p->params && !value_make_number(&value))
		return refuse(p, where, "'%.60s' is not a number",
			      spell(p, value));
	return (struct value){ type, type == VALUE_INTEGER ? trunc(value.number)
							   : value.number };
}

static struct value parse_base(struct parser *p, const char *where,
			       struct value digits)
{
	const double base = parse_expression(p).number;
	const char *text = spell(p, digits);
	char *end = NULL;
	const bool is_negative = *text == '-';
	const double number =
		base >= 0 && base <= 36
			? (double)strtoull(text + is_negative, &end, (int)base)
			: 0;

	if (p->params && (!end || end == text + is_negative || *end))
		return refuse(p, where, "'%.60s' is not a number of that base",
			      text);
	return (struct value){ VALUE_INTEGER, is_negative ? -number : number };
}

static struct value parse_call(struct parser *p, const char *where,
			       const char *name)
{
	const bool is_int = !strcmp(name, "int"),
		   is_float = !strcmp(name, "float");
	const bool is_len = !strcmp(name, "len");

	if (!is_int && !is_float && !is_len && strcmp(name, "str") != 0)
		return refuse(p, where,
			      "the functions are int, float, str and len");

	struct value value = parse_expression(p);

	if (is_int && accept(p, ","))
		value = parse_base(p, where, value);
	expect(p, ")");
	if (is_int || is_float)
		return make_number(p, where, value,
				   is_int ? VALUE_INTEGER : VALUE_FLOAT);
	value = value_text(is_len ? need_text(p, where, value)
				  : spell(p, value));
	for (const char *c = value.text; is_len && *c; c++)
		value.number += (*c & 0xc0) != 0x80;
	return is_len ? (struct value){ VALUE_INTEGER, value.number } : value;
}

static struct value parse_name(struct parser *p)
{
	const char *const start = p->at;

	while (is_word_character(*p->at))
		p->at++;

	const char *name = make_text(p, start, (size_t)(p->at - start));
	const struct value spelled = value_guess(name);

	if (!strcmp(name, "params"))
		return parse_params(p, start);
	if (accept(p, "("))
		return parse_call(p, start, name);
	if (!strcmp(name, "None"))
		return none;
	return spelled.type == VALUE_TRUTH
		       ? value_truth(spelled.number != 0)
		       : value_guess(look_up(p, start, name));
}

static struct value parse_atom(struct parser *p)
{
	const char *const start = here(p);
	char *end;

	if (*start == '\'' || *start == '"')
		return parse_string(p);
	if (isdigit((uint8_t)start[*start == '.'])) {
		strtod(start, &end);
		p->at = end;

		const struct value value =
			value_guess(make_text(p, start, (size_t)(end - start)));

		return is_word_character(*end) || value.type == VALUE_TEXT
			       ? refuse(p, start, "this is no number")
			       : (struct value){ value.type, value.number };
	}
	if (is_word_character(*start))
		return parse_name(p);
	if (!accept(p, "("))
		return refuse(p, start, "expected a value");

	const struct value value = parse_expression(p);

	expect(p, ")");
	return value;
}

static bool is_same(struct parser *p, struct value a, struct value b)
{
	(void)p;
	return value_compare(a, b) == ORDER_SAME;
}

static bool is_start(struct parser *p, struct value a, struct value b)
{
	return starts_with(a.text, need_text(p, p->at, b));
}

static bool is_end(struct parser *p, struct value a, struct value b)
{
	return ends_with(a.text, need_text(p, p->at, b));
}

static bool is_part(struct parser *p, struct value a, struct value b)
{
	return strstr(need_text(p, p->at, b), need_text(p, p->at, a));
}

typedef bool relation(struct parser *p, struct value a, struct value b);

/* Whether it holds for any member of a list, or else for a single value. */
static bool parse_choices(struct parser *p, struct value subject,
			  relation *to_member, relation *to_single,
			  struct value (*parse_single)(struct parser *))
{
	const char *const closing = accept(p, "(")   ? ")"
				    : accept(p, "[") ? "]"
				    : accept(p, "{") ? "}"
						     : NULL;
	bool holds = false;

	if (!closing)
		return to_single(p, subject, parse_single(p));
	for (bool is_first = true; !accept(p, closing) && !p->verdict.column;
	     is_first = false) {
		const struct value member = parse_expression(p);
		const bool is_last = !accept(p, ",");

		holds |= (is_first && is_last && *closing == ')'
				  ? to_single
				  : to_member)(p, subject, member);
		if (is_last) {
			expect(p, closing);
			break;
		}
	}
	return holds;
}

static struct value parse_method(struct parser *p, struct value subject)
{
	const char *const where = here(p);
	relation *test = accept(p, "startswith") ? is_start
			 : accept(p, "endswith") ? is_end
						 : NULL;

	if (!test && !accept(p, "lower"))
		return refuse(p, where,
			      "the methods are startswith, endswith and lower");
	subject = value_text(need_text(p, where, subject));
	expect(p, "(");
	if (test) {
		subject = value_truth(parse_choices(p, subject, test, test,
						    parse_expression));
	} else {
		char *lower = make_text(p, subject.text, strlen(subject.text));

		for (subject = value_text(lower); *lower; lower++)
			*lower = (char)tolower((uint8_t)*lower);
	}
	expect(p, ")");
	return subject;
}

static struct value join(struct parser *p, const char *first,
			 const char *second)
{
	const char *text = make_text(p, first, strlen(first));

	if (!*text)
		return value_text(second);
	/* The second takes the place of the NUL. */
	p->used--;
	make_text(p, second, strlen(second));
	p->used += !*second;
	return value_text(text);
}

static struct value calculate(struct parser *p, const char *where,
			      struct value a, char sign, struct value b)
{
	if (sign == '+' && a.type == VALUE_TEXT && b.type == VALUE_TEXT)
		return join(p, a.text, b.text);

	const char *problem = p->params ? value_calculate(&a, sign, b) : NULL;

	return problem ? refuse(p, where, "%s", problem) : a;
}

/* NOLINTBEGIN(misc-no-recursion): FILTER_DEPTH_MAX bounds it. */

/* Every way down to another value goes through here. */
static struct value parse_unary(struct parser *p)
{
	const char *where = here(p);
	struct value value;

	if (p->depth++ > FILTER_DEPTH_MAX)
		return refuse(p, where, "this is nested over %d deep",
			      FILTER_DEPTH_MAX);
	if (accept(p, "-") || accept(p, "+")) {
		value = calculate(p, where, value_truth(false), *where,
				  parse_unary(p));
	} else {
		for (value = parse_atom(p); accept(p, ".");)
			value = parse_method(p, value);
		where = here(p);
		if (accept(p, "**"))
			value = calculate(p, where, value, 'p', parse_unary(p));
	}
	p->depth--;
	return value;
}

/* From the loosest to the tightest. */
static const char levels[][4] = { "|", "&", "+-", "*/%" };

static struct value parse_level(struct parser *p, size_t level)
{
	if (level == LENGTH(levels))
		return parse_unary(p);

	struct value value = parse_level(p, level + 1);

	for (const char *where;
	     *(where = here(p)) && strchr(levels[level], *where);) {
		if (accept(p, "&&") || accept(p, "||"))
			return refuse(p, where, "write 'and' or 'or'");

		const char sign = (char)(accept(p, "//") ? 'f' : *p->at++);

		value = calculate(p, where, value, sign,
				  parse_level(p, level + 1));
	}
	return value;
}

/* NOLINTEND(misc-no-recursion) */

static struct value parse_sum(struct parser *p)
{
	return parse_level(p, 0);
}

static bool parse_membership(struct parser *p, struct value subject)
{
	const char *const start = here(p);

	if (accept(p, "params") && !accept(p, "[") &&
	    (!accept(p, ".") ||
	     (accept(p, "keys") && accept(p, "(") && accept(p, ")"))))
		return p->params && params_get(p->params, spell(p, subject));
	p->at = start;
	if (p->depth++ > FILTER_DEPTH_MAX)
		refuse(p, start, "this is nested over %d deep",
		       FILTER_DEPTH_MAX);

	const bool holds =
		parse_choices(p, subject, is_same, is_part, parse_sum);

	p->depth--;
	return holds;
}

/* The orders in which a comparison holds; 0 if none comes next. */
static unsigned parse_relation(struct parser *p)
{
	static const struct {
		char token[3];
		uint8_t orders;
	} relations[] = {
		{ "==", ORDER_SAME },
		{ "!=", ORDER_LESS | ORDER_MORE | ORDER_APART },
		{ "<=", ORDER_LESS | ORDER_SAME },
		{ ">=", ORDER_MORE | ORDER_SAME },
		{ "<", ORDER_LESS },
		{ ">", ORDER_MORE },
	};

	if (accept(p, "is"))
		return relations[accept(p, "not")].orders;
	for (size_t i = 0; i < LENGTH(relations); i++)
		if (accept(p, relations[i].token))
			return relations[i].orders;
	return 0;
}

static struct value parse_comparison(struct parser *p)
{
	struct value left = parse_sum(p), result = left;
	bool holds = true;

	for (;; result = value_truth(holds)) {
		const char *const where = here(p);
		const unsigned orders = parse_relation(p);

		if (orders) {
			const struct value right =
				parse_if(p, holds, parse_sum);
			const enum order order = value_compare(left, right);

			if (p->params && holds && order == ORDER_APART &&
			    strchr("<>", *where))
				return refuse(
					p, where,
					"'%.40s' and '%.40s' have no order",
					spell(p, left), spell(p, right));
			holds &= !!(orders & order);
			left = right;
		} else if (accept(p, "not")) {
			expect(p, "in");
			holds &= !parse_membership(p, left);
		} else if (accept(p, "in")) {
			holds &= parse_membership(p, left);
		} else {
			return result;
		}
	}
}

static struct value parse_negation(struct parser *p)
{
	size_t count = 0;

	while (accept(p, "not"))
		count++;

	const struct value value = parse_comparison(p);

	return count ? value_truth(value_is_true(value) != count % 2) : value;
}

static struct value parse_chain(struct parser *p, const char *word,
				bool goes_on_if,
				struct value (*parse)(struct parser *))
{
	struct value value = parse(p);

	while (accept(p, word)) {
		const bool is_needed = value_is_true(value) == goes_on_if;
		const struct value next = parse_if(p, is_needed, parse);

		if (is_needed)
			value = next;
	}
	return value;
}

static struct value parse_conjunction(struct parser *p)
{
	return parse_chain(p, "and", true, parse_negation);
}

static struct value parse_expression(struct parser *p)
{
	return parse_chain(p, "or", false, parse_conjunction);
}

struct verdict filter_apply(const char *filter, const struct params *params)
{
	struct parser p;

	/* All but the texts, which are many times the rest. */
	memset(&p, 0, offsetof(struct parser, texts));
	p.texts[sizeof p.texts - 1] = '\0';
	p.filter = p.at = filter;
	p.params = params;
	if (strlen(filter) > FILTER_LENGTH_MAX)
		refuse(&p, filter + FILTER_LENGTH_MAX,
		       "it is longer than %d bytes", FILTER_LENGTH_MAX);

	const struct value value = parse_expression(&p);

	if (*here(&p))
		refuse(&p, p.at,
		       *p.at == '=' ? "write == to compare"
				    : "expected an operator, or the end");
	p.verdict.passes = !p.verdict.column && value_is_true(value);
	return p.verdict;
}
