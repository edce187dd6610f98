#include "cmd/utrace-gather/compare/filter/filter.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/utrace-gather/word.h"
#include "lib/base/text.h"

static const struct value none;

static struct value parse_expression(struct scanner *p);

/*
 * Parse an operand, but evaluate it only if it is needed. Python short-circuits
 * too, so an operand that is skipped cannot fail.
 */
static struct value parse_if(struct scanner *p, bool is_needed,
			     struct value (*parse)(struct scanner *))
{
	const struct params *params = p->params;

	if (!is_needed)
		p->params = NULL;

	const struct value value = parse(p);

	if (!p->result.column)
		p->params = params;
	return value;
}

static const char *get_parameter(struct scanner *p, const char *where,
				 const char *key)
{
	const char *text = p->params ? params_get(p->params, key) : "";

	if (text)
		return text;
	p->result.lacks_parameter = true;
	scan_fail(p, where, "there is no parameter '%.60s'", key);
	return "";
}

static struct value parse_params(struct scanner *p, const char *where)
{
	if (scan_accept(p, "[")) {
		const char *key = scan_to_text(p, parse_expression(p));

		scan_expect(p, "]");
		return value_text(get_parameter(p, where, key));
	}
	if (!scan_accept(p, ".") || !scan_accept(p, "get") ||
	    !scan_accept(p, "("))
		return scan_fail(
			p, p->at,
			"expected params['NAME'] or params.get('NAME')");

	const char *key = scan_to_text(p, parse_expression(p));
	const char *text = p->params ? params_get(p->params, key) : NULL;
	const struct value otherwise =
		scan_accept(p, ",") ? parse_expression(p) : none;

	scan_expect(p, ")");
	return text ? value_text(text) : otherwise;
}

static struct value make_number(struct scanner *p, const char *where,
				struct value value, enum value_type type)
{
	if (p->params && !value_make_number(&value))
		return scan_fail(p, where, "'%.60s' is not a number",
				 scan_to_text(p, value));
	return (struct value){ type, type == VALUE_INTEGER ? trunc(value.number)
							   : value.number };
}

static struct value parse_base(struct scanner *p, const char *where,
			       struct value digits)
{
	const double base = parse_expression(p).number;
	const char *text = scan_to_text(p, digits);
	char *end = NULL;
	const bool is_negative = *text == '-';
	const double number =
		base >= 0 && base <= 36
			? (double)strtoull(text + is_negative, &end, (int)base)
			: 0;

	if (p->params && (!end || end == text + is_negative || *end))
		return scan_fail(p, where,
				 "'%.60s' is not a number of that base", text);
	return (struct value){ VALUE_INTEGER, is_negative ? -number : number };
}

static struct value parse_call(struct scanner *p, const char *where,
			       const char *name)
{
	const bool is_int = !strcmp(name, "int"),
		   is_float = !strcmp(name, "float");
	const bool is_len = !strcmp(name, "len");

	if (!is_int && !is_float && !is_len && strcmp(name, "str") != 0)
		return scan_fail(p, where,
				 "the functions are int, float, str and len");

	struct value value = parse_expression(p);

	if (is_int && scan_accept(p, ","))
		value = parse_base(p, where, value);
	scan_expect(p, ")");
	if (is_int || is_float)
		return make_number(p, where, value,
				   is_int ? VALUE_INTEGER : VALUE_FLOAT);
	value = value_text(is_len ? scan_need_text(p, where, value)
				  : scan_to_text(p, value));
	for (const char *c = value.text; is_len && *c; c++)
		value.number += (*c & 0xc0) != 0x80;
	return is_len ? (struct value){ VALUE_INTEGER, value.number } : value;
}

static struct value parse_name(struct scanner *p)
{
	const char *const start = p->at;

	while (is_word_character(*p->at))
		p->at++;

	const char *name = scan_copy(p, start, (size_t)(p->at - start));
	const struct value literal = value_parse(name);

	if (!strcmp(name, "params"))
		return parse_params(p, start);
	if (scan_accept(p, "("))
		return parse_call(p, start, name);
	if (!strcmp(name, "None"))
		return none;
	return literal.type == VALUE_BOOL
		       ? value_bool(literal.number != 0)
		       : value_parse(get_parameter(p, start, name));
}

static struct value parse_atom(struct scanner *p)
{
	const char *const start = scan_position(p);
	char *end;

	if (*start == '\'' || *start == '"')
		return scan_string(p);
	if (isdigit((uint8_t)start[*start == '.'])) {
		strtod(start, &end);
		p->at = end;

		const struct value value =
			value_parse(scan_copy(p, start, (size_t)(end - start)));

		return is_word_character(*end) || value.type == VALUE_TEXT
			       ? scan_fail(p, start, "this is not a number")
			       : (struct value){ value.type, value.number };
	}
	if (is_word_character(*start))
		return parse_name(p);
	if (!scan_accept(p, "("))
		return scan_fail(p, start, "expected a value");

	const struct value value = parse_expression(p);

	scan_expect(p, ")");
	return value;
}

static bool is_equal(struct scanner *p, struct value a, struct value b)
{
	(void)p;
	return value_compare(a, b) == ORDER_EQUAL;
}

static bool has_prefix(struct scanner *p, struct value a, struct value b)
{
	return starts_with(a.text, scan_need_text(p, p->at, b));
}

static bool has_suffix(struct scanner *p, struct value a, struct value b)
{
	return ends_with(a.text, scan_need_text(p, p->at, b));
}

static bool is_substring(struct scanner *p, struct value a, struct value b)
{
	return strstr(scan_need_text(p, p->at, b), scan_need_text(p, p->at, a));
}

typedef bool relation(struct scanner *p, struct value a, struct value b);

/* Whether a relation holds for any member of a list, or for a single value. */
static bool parse_choices(struct scanner *p, struct value subject,
			  relation *to_member, relation *to_single,
			  struct value (*parse_single)(struct scanner *))
{
	const char *const closing = scan_accept(p, "(")	  ? ")"
				    : scan_accept(p, "[") ? "]"
				    : scan_accept(p, "{") ? "}"
							  : NULL;
	bool holds = false;

	if (!closing)
		return to_single(p, subject, parse_single(p));
	for (bool is_first = true;
	     !scan_accept(p, closing) && !p->result.column; is_first = false) {
		const struct value member = parse_expression(p);
		const bool is_last = !scan_accept(p, ",");

		holds |= (is_first && is_last && *closing == ')'
				  ? to_single
				  : to_member)(p, subject, member);
		if (is_last) {
			scan_expect(p, closing);
			break;
		}
	}
	return holds;
}

static struct value parse_method(struct scanner *p, struct value subject)
{
	const char *const where = scan_position(p);
	relation *test = scan_accept(p, "startswith") ? has_prefix
			 : scan_accept(p, "endswith") ? has_suffix
						      : NULL;

	if (!test && !scan_accept(p, "lower"))
		return scan_fail(
			p, where,
			"the methods are startswith, endswith and lower");
	subject = value_text(scan_need_text(p, where, subject));
	scan_expect(p, "(");
	if (test) {
		subject = value_bool(parse_choices(p, subject, test, test,
						   parse_expression));
	} else {
		char *lower = scan_copy(p, subject.text, strlen(subject.text));

		for (subject = value_text(lower); *lower; lower++)
			*lower = (char)tolower((uint8_t)*lower);
	}
	scan_expect(p, ")");
	return subject;
}

static struct value calculate(struct scanner *p, const char *where,
			      struct value a, char sign, struct value b)
{
	if (sign == '+' && a.type == VALUE_TEXT && b.type == VALUE_TEXT)
		return scan_concatenate(p, a.text, b.text);

	const char *problem = p->params ? value_calculate(&a, sign, b) : NULL;

	return problem ? scan_fail(p, where, "%s", problem) : a;
}

/* NOLINTBEGIN(misc-no-recursion): FILTER_DEPTH_MAX bounds it. */

/* All recursion passes through here, so the depth is checked here. */
static struct value parse_unary(struct scanner *p)
{
	const char *where = scan_position(p);
	struct value value;

	if (p->depth++ > FILTER_DEPTH_MAX)
		return scan_fail(p, where, "this is nested over %d deep",
				 FILTER_DEPTH_MAX);
	if (scan_accept(p, "-") || scan_accept(p, "+")) {
		value = calculate(p, where, value_bool(false), *where,
				  parse_unary(p));
	} else {
		for (value = parse_atom(p); scan_accept(p, ".");)
			value = parse_method(p, value);
		where = scan_position(p);
		if (scan_accept(p, "**"))
			value = calculate(p, where, value, 'p', parse_unary(p));
	}
	p->depth--;
	return value;
}

/* The binary operators, from the lowest precedence to the highest. */
static const char levels[][4] = { "|", "&", "+-", "*/%" };

static struct value parse_level(struct scanner *p, size_t level)
{
	if (level == LENGTH(levels))
		return parse_unary(p);

	struct value value = parse_level(p, level + 1);

	for (const char *where;
	     *(where = scan_position(p)) && strchr(levels[level], *where);) {
		if (scan_accept(p, "&&") || scan_accept(p, "||"))
			return scan_fail(p, where, "write 'and' or 'or'");

		const char sign = (char)(scan_accept(p, "//") ? 'f' : *p->at++);

		value = calculate(p, where, value, sign,
				  parse_level(p, level + 1));
	}
	return value;
}

/* NOLINTEND(misc-no-recursion) */

static struct value parse_sum(struct scanner *p)
{
	return parse_level(p, 0);
}

static bool parse_membership(struct scanner *p, struct value subject)
{
	const char *const start = scan_position(p);

	if (scan_accept(p, "params") && !scan_accept(p, "[") &&
	    (!scan_accept(p, ".") ||
	     (scan_accept(p, "keys") && scan_accept(p, "(") &&
	      scan_accept(p, ")"))))
		return p->params &&
		       params_get(p->params, scan_to_text(p, subject));
	p->at = start;
	if (p->depth++ > FILTER_DEPTH_MAX)
		scan_fail(p, start, "this is nested over %d deep",
			  FILTER_DEPTH_MAX);

	const bool holds =
		parse_choices(p, subject, is_equal, is_substring, parse_sum);

	p->depth--;
	return holds;
}

/*
 * Parse a comparison operator, and return the set of orders for which it is
 * true. Returns 0 if there is no such operator.
 */
static unsigned parse_relation(struct scanner *p)
{
	static const struct {
		char token[3];
		uint8_t orders;
	} relations[] = {
		{ "==", ORDER_EQUAL },
		{ "!=", ORDER_LESS | ORDER_GREATER | ORDER_UNORDERED },
		{ "<=", ORDER_LESS | ORDER_EQUAL },
		{ ">=", ORDER_GREATER | ORDER_EQUAL },
		{ "<", ORDER_LESS },
		{ ">", ORDER_GREATER },
	};

	if (scan_accept(p, "is"))
		return relations[scan_accept(p, "not")].orders;
	for (size_t i = 0; i < LENGTH(relations); i++)
		if (scan_accept(p, relations[i].token))
			return relations[i].orders;
	return 0;
}

static struct value parse_comparison(struct scanner *p)
{
	struct value left = parse_sum(p), result = left;
	bool holds = true;

	for (;; result = value_bool(holds)) {
		const char *const where = scan_position(p);
		const unsigned orders = parse_relation(p);

		if (orders) {
			const struct value right =
				parse_if(p, holds, parse_sum);
			const enum order order = value_compare(left, right);

			if (p->params && holds && order == ORDER_UNORDERED &&
			    strchr("<>", *where))
				return scan_fail(
					p, where,
					"'%.40s' and '%.40s' cannot be compared with < or >",
					scan_to_text(p, left),
					scan_to_text(p, right));
			holds &= !!(orders & order);
			left = right;
		} else if (scan_accept(p, "not")) {
			scan_expect(p, "in");
			holds &= !parse_membership(p, left);
		} else if (scan_accept(p, "in")) {
			holds &= parse_membership(p, left);
		} else {
			return result;
		}
	}
}

static struct value parse_negation(struct scanner *p)
{
	size_t count = 0;

	while (scan_accept(p, "not"))
		count++;

	const struct value value = parse_comparison(p);

	return count ? value_bool(value_is_true(value) != count % 2) : value;
}

static struct value parse_chain(struct scanner *p, const char *word,
				bool continues_if,
				struct value (*parse)(struct scanner *))
{
	struct value value = parse(p);

	while (scan_accept(p, word)) {
		const bool is_needed = value_is_true(value) == continues_if;
		const struct value next = parse_if(p, is_needed, parse);

		if (is_needed)
			value = next;
	}
	return value;
}

static struct value parse_conjunction(struct scanner *p)
{
	return parse_chain(p, "and", true, parse_negation);
}

static struct value parse_expression(struct scanner *p)
{
	return parse_chain(p, "or", false, parse_conjunction);
}

struct filter_result filter_apply(const char *filter,
				  const struct params *params)
{
	struct scanner p;

	scan_start(&p, filter, params);

	const struct value value = parse_expression(&p);

	if (*scan_position(&p))
		scan_fail(&p, p.at,
			  *p.at == '=' ? "write == to compare"
				       : "expected an operator, or the end");
	p.result.passes = !p.result.column && value_is_true(value);
	return p.result;
}
