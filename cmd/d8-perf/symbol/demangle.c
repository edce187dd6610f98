/*
 * A recursive-descent parser that prints as it reads, and builds no tree. A
 * part that the symbol may refer back to is remembered by its position, and is
 * parsed again when needed.
 */
#include "cmd/d8-perf/symbol/demangle.h"

#include <setjmp.h>
#include <string.h>

/*
 * The rules of the grammar, most of them from the ABI. The tables below refer
 * to a rule by its letter.
 */
enum rule {
	ARGUMENT = 'a',
	ARRAY = 'b',
	CONVERSION = 'c',
	DIGITS = 'd',
	EXPRESSION = 'e',
	ENCODING = 'f',
	GAP = 'g',
	ABBREVIATION = 'h',
	IDENTIFIER = 'i',
	ARGUMENTS = 'j',
	PACK_EXPANSION = 'k',
	LAMBDA = 'l',
	DIMENSION = 'm',
	NAME = 'n',
	OPERATOR = 'o',
	POINTEE = 'p',
	QUALIFIERS = 'q',
	REFERENCE = 'r',
	SCOPE = 's',
	TYPE = 't',
	PAST_UNDERSCORE = 'u',
	PAST_E = 'v',
	CALL_OFFSET = 'w',
	PREFIX = 'x',
	SELECTION = 'y',
	SERIAL = 'z',
};

/*
 * A table has rows of the form "CODE TEXT;". The first row whose code comes
 * next in the symbol is taken, so an empty code is the default. Its text is
 * printed, in which, for any rule t:
 *
 *	%t	reads and prints one
 *	%*t	skips any number, and the E that ends them
 *	%-t	skips one
 *	%<	prints the one that was skipped
 */
static const char symbols[] =
	"TV vtable for %t;TT VTT for %t;TI typeinfo for %t;"
	"TS typeinfo name for %t;TC construction vtable for %-t%u%t-in-%<;"
	"TH TLS init function for %n;TW TLS wrapper function for %n;"
	"GV guard variable for %n;GTt transaction clone for %f;"
	"Th non-virtual thunk to %u%f;Tv virtual thunk to %u%u%f;"
	"Tc covariant return thunk to %w%w%f; %n;";

static const char call_offsets[] = "h %u;v %u%u;";

/* Constructors and destructors. The class's name is printed after the text. */
static const char structors[] =
	"C1 ;C2 ;C3 ;C4 ;C5 ;CI1 %-t;CI2 %-t;CI5 %-t;D0 ~;D1 ~;D2 ~;D4 ~;D5 ~;";

static const char unqualified_names[] =
	"Ut {unnamed type#%z};Ul {lambda%l#%z}; operator%o;";

static const char operators[] =
	"nw  new;na  new[];dl  delete;da  delete[];aw  co_await;cv  %c;"
	"ps +;ng -;ad &;de *;co ~;nt !;pp ++;mm --;cl ();ix [];pt ->;pm ->*;"
	"pl +;mi -;ml *;dv /;rm %%;an &;or |;eo ^;ls <<;rs >>;aS =;cm ,;"
	"pL +=;mI -=;mL *=;dV /=;rM %%=;aN &=;oR |=;eO ^=;lS <<=;rS >>=;"
	"eq ==;ne !=;lt <;gt >;le <=;ge >=;ss <=>;aa &&;oo ||;li \"\" %i;";

static const char abbreviations[] =
	"a allocator;b basic_string;s basic_string;i basic_istream;"
	"o basic_ostream;d basic_iostream;";

static const char qualifiers[] =
	"r %q restrict;V %q volatile;K  const%q;R  &;O  &&;H ; ;";

static const char builtin_types[] =
	"v void;b bool;c char;a signed char;h unsigned char;w wchar_t;"
	"s short;t unsigned short;i int;j unsigned int;l long;m unsigned long;"
	"x long long;y unsigned long long;n __int128;o unsigned __int128;"
	"f float;d double;e long double;g __float128;z ...;Dh half;"
	"Du char8_t;Ds char16_t;Di char32_t;DF _Float%d%u;Da auto;"
	"Df decimal32;Dd decimal64;De decimal128;"
	"Dc decltype(auto);Dn decltype(nullptr);";

static const char compound_types[] =
	"P %p*;R %r;O %r;A %b;M %-t%p%g%<::*;C %t _Complex;Dp %k;"
	"Dv %-m%t __vector(%<);U %-i%t %<;u %i%j; %n;";

static const char decltypes[] = "Dt decltype (...)%*e;DT decltype (...)%*e;";

/* Declarations of template parameters, before an argument or in a lambda. */
static const char declarations[] = "Ty ;Tp ;Tk %-n;Tn %-t;Tt %*a;";

static const char arguments[] = "X %*e;J %*a;I %*a;Q %e; %t;";

/*
 * Expressions are only skipped, never printed. A code that is not listed is an
 * operator with two operands.
 */
static const char expressions[] =
	"L_Z %f%v;L %t%v;T %u%j;fpT ;fp %u;fL0 %u;fL1 %u;sr %s%e;on %o%j;"
	"ps %e;ng %e;ad %e;de %e;co %e;nt %e;pp_ %e;pp %e;mm_ %e;mm %e;"
	"dl %e;da %e;gs %e;sp %e;sZ %e;sz %e;az %e;nx %e;tw %e;"
	"st %t;at %t;dn %t;sP %*a;u %i%*a;cl %*e;il %*e;pi %*e;tl %t%*e;"
	"dt %e%e;ds %e%e;di %e%e;qu %e%e%e;fl %o%e;fr %o%e;fL %o%e%e;"
	"fR %o%e%e;cv %t%e;_ %*e;sc %t%e;dc %t%e;cc %t%e;rc %t%e;"
	"nw_ %t%e;nw %e%u%t%e; %o%e%e;";

struct span {
	const char *start, *end;
	enum rule rule;
};

/* State that a rule may change for its subrules. parse() restores it. */
struct context {
	const char *end;       /* of the substitution that is being read */
	const char *arguments; /* those that T_ stands for; NULL in a lambda */
	unsigned pack_index;
	bool muted;	 /* nothing is printed, so no reference is followed */
	bool replaying;	 /* substitutions are numbered only once */
	bool converting; /* arguments after T_ are the operator's */
};

struct parser {
	const char *at;
	char *out;
	size_t size, length;
	size_t tail; /* bytes of out after the cursor, where text goes in */
	struct context context;
	unsigned depth, bytes_read, substitution_count;
	unsigned argument_index; /* what selection() is to print */
	unsigned pack_size;	 /* of the last pack that it met, or NO_PACK */

	/* Set by the name that was parsed last, for the function signature that
	 * may follow it. */
	const char *own_arguments, *own_qualifiers;
	bool untyped; /* no return type, even if it is a template */

	bool gcc_scopes;	/* see scope() */
	const char *class_name; /* for a constructor or destructor */
	struct span *substitutions;
	jmp_buf *on_failure;
};

#define NO_PACK (~0u)

/* NOLINTBEGIN(misc-no-recursion): parse() bounds it. */

static void parse(struct parser *p, enum rule rule);

static _Noreturn void give_up(const struct parser *p)
{
	longjmp(*p->on_failure, 1);
}

/* Input */

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static char take(struct parser *p)
{
	if (!*p->at || ++p->bytes_read > DEMANGLE_READ_MAX)
		give_up(p);
	return *p->at++;
}

static bool take_if(struct parser *p, char code)
{
	return *p->at == code && take(p);
}

static void expect(struct parser *p, char code)
{
	if (take(p) != code)
		give_up(p);
}

static void take_through(struct parser *p, char last)
{
	while (take(p) != last)
		continue;
}

static unsigned number(struct parser *p, unsigned base)
{
	for (unsigned value = 0; value < DEMANGLE_READ_MAX; take(p)) {
		const char c = *p->at;
		const unsigned digit =
			(unsigned)(is_digit(c) ? c - '0' : c - 'A' + 10);

		if (digit >= base || (c < 'A' && !is_digit(c)))
			return value;
		value = value * base + digit;
	}
	give_up(p);
}

/* _ is 0, 0_ is 1, and so on. */
static unsigned ordinal(struct parser *p, unsigned base)
{
	const unsigned value = *p->at == '_' ? 0 : number(p, base) + 1;

	expect(p, '_');
	return value;
}

/* Output */

static size_t cursor(const struct parser *p)
{
	return p->length - p->tail;
}

/* Whether the output has c at this offset from the cursor. */
static bool printed(const struct parser *p, int offset, char c)
{
	const size_t at = cursor(p) + (size_t)offset;

	return !p->context.muted && at < p->length && p->out[at] == c;
}

static void put_char(struct parser *p, char c)
{
	char *at = p->out + cursor(p);

	if (p->context.muted)
		return;
	if (++p->length == p->size)
		give_up(p);
	memmove(at + 1, at, p->tail);
	*at = c;
}

static void put(struct parser *p, const char *text)
{
	while (*text)
		put_char(p, *text++);
}

static void put_number(struct parser *p, unsigned value)
{
	if (value >= 10)
		put_number(p, value / 10);
	put_char(p, (char)('0' + value % 10));
}

/* Delete the characters just before the cursor. */
static void erase(struct parser *p, size_t count)
{
	char *at = p->out + cursor(p);

	memmove(at - count, at, p->tail);
	p->length -= count;
}

/* Ways to read a rule */

/* Parse a rule without printing it, and return where it started. */
static const char *skip(struct parser *p, enum rule rule)
{
	const char *start = p->at, *class_name = p->class_name;
	const bool muted = p->context.muted;

	p->context.muted = true;
	parse(p, rule);
	p->context.muted = muted;
	p->class_name = class_name;
	return start;
}

static void skip_list(struct parser *p, enum rule rule)
{
	while (!take_if(p, 'E'))
		skip(p, rule);
}

/* Parse the rule at an earlier position again, in order to print it. */
static void replay(struct parser *p, const char *start, enum rule rule)
{
	const char *at = p->at;
	const bool replaying = p->context.replaying;

	if (p->context.muted)
		return;
	if (!start)
		give_up(p);
	p->at = start;
	p->context.replaying = true;
	parse(p, rule);
	p->context.replaying = replaying;
	p->at = at;
}

static void run_actions(struct parser *p, const char *text)
{
	const char *skipped = NULL;
	char letter = TYPE;

	for (; *text != ';'; text++) {
		if (*text != '%' || *++text == '%') {
			put_char(p, *text);
		} else if (*text == '<') {
			replay(p, skipped, (enum rule)letter);
		} else if (*text == '-') {
			letter = *++text;
			skipped = skip(p, (enum rule)letter);
		} else if (*text == '*') {
			skip_list(p, (enum rule)(*++text));
		} else {
			parse(p, (enum rule)(*text));
		}
	}
}

/* Apply the first row that matches the input. Returns false if none does. */
static bool try_table(struct parser *p, const char *row)
{
	for (; *row; row = strchr(row, ';') + 1) {
		const char *next = p->at;

		while (*row != ' ' && *row == *next)
			row++, next++;
		if (*row == ' ') {
			while (p->at < next)
				take(p);
			run_actions(p, row + 1);
			return true;
		}
	}
	return false;
}

static void use_table(struct parser *p, const char *table)
{
	if (!try_table(p, table))
		give_up(p);
}

/* Substitutions and templates */

static void remember(struct parser *p, const char *start, enum rule rule)
{
	if (p->context.replaying)
		return;
	if (p->substitution_count == DEMANGLE_SUBSTITUTIONS_MAX)
		give_up(p);
	p->substitutions[p->substitution_count++] =
		(struct span){ start, p->at, rule };
}

static void substitution(struct parser *p)
{
	if (*p->at >= 'a') {
		p->class_name = p->at;
		run_actions(p, *p->at > 'b' ? "std::%h<>;" : "std::%h;");
		return;
	}

	const unsigned index = ordinal(p, 36);
	const char *end = p->context.end;

	if (index >= p->substitution_count)
		give_up(p);

	const struct span *span = &p->substitutions[index];

	p->context.end = span->end;
	replay(p, span->start, span->rule);
	p->context.end = end;
}

static bool at_arguments(const struct parser *p)
{
	return *p->at == 'I' && p->at != p->context.end;
}

static void template_arguments(struct parser *p)
{
	if (!at_arguments(p))
		return;
	take(p);
	if (printed(p, -1, '<'))
		put_char(p, ' ');
	run_actions(p, "<>%*a;");
}

static void argument(struct parser *p)
{
	p->context.converting = false;
	while (try_table(p, declarations))
		continue;
	if (*p->at == 'L')
		skip(p, EXPRESSION);
	else if (*p->at != 'E')
		use_table(p, arguments);
}

/*
 * Print one argument of a template's list. If that argument is a pack, print
 * the element at pack_index.
 */
static void selection(struct parser *p)
{
	unsigned count = 0;

	p->context.end = NULL;
	take(p);
	for (unsigned i = p->argument_index; i; i--)
		skip(p, ARGUMENT);
	if (*p->at == 'E')
		give_up(p);
	if (!take_if(p, 'J')) {
		parse(p, ARGUMENT);
		return;
	}
	while (!take_if(p, 'E'))
		if (count++ == p->context.pack_index)
			parse(p, ARGUMENT);
		else
			skip(p, ARGUMENT);
	p->pack_size = count;
}

static void template_parameter(struct parser *p)
{
	if (take_if(p, 'L'))
		ordinal(p, 10);

	const unsigned index = ordinal(p, 10);

	if (!p->context.arguments) {
		put(p, "auto:");
		put_number(p, index + 1);
	} else if (!p->context.muted) {
		p->argument_index = index;
		replay(p, p->context.arguments, SELECTION);
	}
}

/* Identifiers and expressions */

static void digits(struct parser *p)
{
	while (is_digit(*p->at))
		put_char(p, take(p));
}

static void identifier(struct parser *p)
{
	unsigned length = number(p, 10);

	if (!length)
		give_up(p);
	if (!strncmp(p->at, "_GLOBAL__N", 10)) {
		put(p, "(anonymous namespace)");
		p->context.muted = true;
	}
	while (length--)
		put_char(p, take(p));
}

/*
 * The ABI has A::x as sr1AE1x, and gcc as sr1A1x, where A is a substitution
 * too. Only the rest of the symbol tells them apart, so demangle() tries both.
 */
static void scope(struct parser *p)
{
	if (p->gcc_scopes || !is_digit(*p->at))
		parse(p, TYPE);
	else
		skip_list(p, EXPRESSION);
	if (!is_digit(*p->at) && *p->at != 'o' && *p->at != 'd')
		give_up(p);
}

static void expression(struct parser *p)
{
	if (is_digit(*p->at))
		run_actions(p, "%i%j;");
	else
		use_table(p, expressions);
}

/* Types */

/*
 * A type leaves the cursor where its declarator goes, as in "int | [2]" or
 * "void |(int)". Those two bind tighter than a pointer, which gets "(|)".
 */
static void pointee(struct parser *p)
{
	parse(p, TYPE);
	if (printed(p, 0, ' '))
		put_char(p, ' ');
	else if (!printed(p, 0, '('))
		return;
	put(p, "()");
	p->tail++;
}

/* A reference to a reference is && only if both are. */
static void reference(struct parser *p)
{
	const bool rvalue = p->at[-1] == 'O';

	parse(p, POINTEE);
	if (!printed(p, -1, '&'))
		put(p, rvalue ? "&&" : "&");
	else if (!rvalue && printed(p, -2, '&'))
		erase(p, 1);
}

static void dimension(struct parser *p)
{
	use_table(p, is_digit(*p->at) ? " %d%u;" : "_ ; ...%-e%u;");
}

static void array(struct parser *p)
{
	const char *bound = skip(p, DIMENSION);

	parse(p, TYPE);

	const size_t declarator = cursor(p);

	if (printed(p, 0, ' '))
		p->tail--;
	else
		put_char(p, ' ');
	put_char(p, '[');
	replay(p, bound, DIMENSION);
	put_char(p, ']');
	p->tail = p->length - declarator;
}

/* Move past a type, and put a comma unless it was an empty pack. */
static void end_item(struct parser *p, size_t tail)
{
	p->tail = tail;
	if (!printed(p, -1, ' ') && !printed(p, -1, '('))
		put(p, ", ");
}

/*
 * Print the pattern once for each element of its pack. The pack's size is known
 * only after the pattern has been printed once.
 */
static void pack_expansion(struct parser *p)
{
	const char *pattern = skip(p, TYPE);
	const size_t start = cursor(p), tail = p->tail;
	const unsigned outer_size = p->pack_size;

	p->context.pack_index = 0;
	do {
		p->pack_size = NO_PACK;
		replay(p, pattern, TYPE);
		if (p->pack_size == NO_PACK) {
			put(p, "...");
			break;
		}
		end_item(p, tail);
	} while (++p->context.pack_index < p->pack_size);
	if (!p->pack_size)
		erase(p, cursor(p) - start);
	p->pack_size = outer_size;
}

static bool ends_parameters(const char *at)
{
	return *at == 'R' || *at == 'O' ? at[1] == 'E' : !!strchr("EQ.@", *at);
}

static void parameters(struct parser *p)
{
	const size_t tail = p->tail;

	put_char(p, '(');
	take_if(p, 'v');
	while (!ends_parameters(p->at)) {
		parse(p, TYPE);
		end_item(p, tail);
	}
	if (printed(p, -1, ' ') && printed(p, -2, ','))
		erase(p, 2);
	try_table(p, "Q %-e;");
	put_char(p, ')');
}

static void function_type(struct parser *p, const char *own_qualifiers)
{
	const bool nothrow = try_table(p, "Do ;");
	const size_t tail = p->tail;

	use_table(p, "FY %t;F %t;");
	if (p->tail == tail)
		put_char(p, ' ');

	const size_t declarator = cursor(p);

	parameters(p);
	if (nothrow)
		put(p, " noexcept");
	replay(p, own_qualifiers, QUALIFIERS);
	parse(p, QUALIFIERS);
	expect(p, 'E');
	p->tail = p->length - declarator;
}

/* The type that T_ stands for may already be const. */
static bool printed_const(const struct parser *p)
{
	return printed(p, -6, ' ') &&
	       !memcmp(p->out + cursor(p) - 5, "const", 5);
}

static void type(struct parser *p)
{
	const char *start = p->at;

	if (try_table(p, builtin_types))
		return;
	if (*start == 'K' || *start == 'V' || *start == 'r')
		skip(p, QUALIFIERS);
	if (*p->at == 'F' || (*p->at == 'D' && p->at[1] == 'o')) {
		function_type(p, start);
	} else if (p->at != start) {
		parse(p, TYPE);
		if (*start != 'K' || !printed_const(p))
			replay(p, start, QUALIFIERS);
	} else {
		use_table(p, compound_types);
	}
	/*
	 * A substitution is remembered again only if it has gained template
	 * arguments.
	 */
	if (*start != 'S' || start[1] == 't' || p->at[-1] == 'E')
		remember(p, start, TYPE);
}

/* Names */

/*
 * A conversion operator's type can refer to template arguments that come after
 * it.
 */
static void conversion(struct parser *p)
{
	const size_t tail = p->tail;

	p->context.converting = true;

	const char *target = skip(p, TYPE);

	if (*p->at == 'I')
		p->context.arguments = p->at;
	replay(p, target, TYPE);
	p->tail = tail;
}

static void lambda(struct parser *p)
{
	const char *start = p->at;

	p->context.arguments = NULL;
	while (try_table(p, declarations))
		continue;
	if (p->at != start)
		put(p, "<>");
	parameters(p);
	expect(p, 'E');
}

/* A discriminator tells equal local names apart. It is not printed. */
static void discriminator(struct parser *p)
{
	if (*p->at == '_' && is_digit(p->at[1])) {
		take(p);
		take(p);
	} else {
		try_table(p, "__ %u;");
	}
}

/* Returns true for a constructor, a destructor or a conversion operator. */
static bool unqualified_name(struct parser *p)
{
	const char *start = p->at, *class_name = p->class_name;
	const bool structor = try_table(p, structors);

	if (structor) {
		replay(p, class_name,
		       class_name && *class_name >= 'a' ? ABBREVIATION
							: IDENTIFIER);
	} else if (take_if(p, 'L') || is_digit(*p->at)) {
		p->class_name = p->at;
		parse(p, IDENTIFIER);
		if (*start == 'L')
			discriminator(p);
	} else {
		use_table(p, unqualified_names);
	}
	while (try_table(p, "B [abi:%i];"))
		continue;
	return structor || (*start == 'c' && start[1] == 'v');
}

/* Returns false if the component was a substitution. */
static bool first_component(struct parser *p)
{
	if (!try_table(p, "St std::;") && take_if(p, 'S')) {
		substitution(p);
		return false;
	}
	if (take_if(p, 'T'))
		template_parameter(p);
	else if (!try_table(p, decltypes))
		unqualified_name(p);
	return true;
}

static void prefix(struct parser *p)
{
	const char *start = p->at, *own_arguments = NULL;
	bool untyped = false;

	for (bool fresh = first_component(p);
	     *p->at != 'E' && p->at != p->context.end; fresh = true) {
		if (fresh)
			remember(p, start, PREFIX);
		take_if(p, 'M');
		own_arguments = at_arguments(p) ? p->at : NULL;
		if (own_arguments) {
			template_arguments(p);
		} else {
			put(p, "::");
			untyped = unqualified_name(p);
		}
	}
	p->own_arguments = own_arguments;
	p->untyped = untyped;
}

static void unscoped_name(struct parser *p)
{
	const char *start = p->at, *own_arguments = NULL;
	const bool fresh = first_component(p);

	if (at_arguments(p) && !(p->context.converting && *start == 'T')) {
		own_arguments = p->at;
		if (fresh)
			remember(p, start, PREFIX);
		template_arguments(p);
	}
	p->own_arguments = own_arguments;
	p->own_qualifiers = "";
	p->untyped = false;
}

static void local_name(struct parser *p)
{
	parse(p, ENCODING);
	expect(p, 'E');
	put(p, "::");
	if (*p->at == 'd' && (p->at[1] == '_' || is_digit(p->at[1])))
		use_table(p, "d {default arg#%z}::;");
	if (*p->at == 's' && p->at[1] != 's')
		use_table(p, "s string literal;");
	else
		parse(p, NAME);
	discriminator(p);
}

static void name(struct parser *p)
{
	if (take_if(p, 'Z')) {
		local_name(p);
	} else if (take_if(p, 'N')) {
		const char *own_qualifiers = skip(p, QUALIFIERS);

		parse(p, PREFIX);
		expect(p, 'E');
		p->own_qualifiers = own_qualifiers;
	} else {
		unscoped_name(p);
	}
}

/* Print a name with its signature, but without the return type. */
static void encoding(struct parser *p)
{
	parse(p, NAME);
	if (ends_parameters(p->at))
		return;

	const char *own_qualifiers = p->own_qualifiers;

	if (p->own_arguments) {
		p->context.arguments = p->own_arguments;
		if (!p->untyped)
			skip(p, TYPE);
	}
	parameters(p);
	replay(p, own_qualifiers, QUALIFIERS);
}

/* This is a switch because a table of pointers is much larger in a PIE. */
static void dispatch(struct parser *p, enum rule rule)
{
	switch (rule) {
	case ARGUMENT:
		argument(p);
		break;
	case ARRAY:
		array(p);
		break;
	case CONVERSION:
		conversion(p);
		break;
	case DIGITS:
		digits(p);
		break;
	case EXPRESSION:
		expression(p);
		break;
	case ENCODING:
		encoding(p);
		break;
	case GAP:
		put(p, printed(p, -1, '(') ? "" : " ");
		break;
	case ABBREVIATION:
		use_table(p, abbreviations);
		break;
	case IDENTIFIER:
		identifier(p);
		break;
	case ARGUMENTS:
		template_arguments(p);
		break;
	case PACK_EXPANSION:
		pack_expansion(p);
		break;
	case LAMBDA:
		lambda(p);
		break;
	case DIMENSION:
		dimension(p);
		break;
	case NAME:
		name(p);
		break;
	case OPERATOR:
		use_table(p, operators);
		break;
	case POINTEE:
		pointee(p);
		break;
	case QUALIFIERS:
		use_table(p, qualifiers);
		break;
	case REFERENCE:
		reference(p);
		break;
	case SCOPE:
		scope(p);
		break;
	case TYPE:
		type(p);
		break;
	case PAST_UNDERSCORE:
		take_through(p, '_');
		break;
	case PAST_E:
		take_through(p, 'E');
		break;
	case CALL_OFFSET:
		use_table(p, call_offsets);
		break;
	case PREFIX:
		prefix(p);
		break;
	case SELECTION:
		selection(p);
		break;
	case SERIAL:
		put_number(p, ordinal(p, 10) + 1);
		break;
	}
}

/* Every cycle of the grammar passes through here. */
static void parse(struct parser *p, enum rule rule)
{
	const struct context outer = p->context;

	if (++p->depth > DEMANGLE_DEPTH_MAX)
		give_up(p);
	dispatch(p, rule);
	p->depth--;
	p->context = outer;
}

/* NOLINTEND(misc-no-recursion) */

static bool attempt(const char *symbol, char *out, size_t size, bool gcc_scopes)
{
	struct span substitutions[DEMANGLE_SUBSTITUTIONS_MAX];
	jmp_buf on_failure;
	struct parser p = {
		.at = symbol,
		.out = out,
		.size = size,
		.gcc_scopes = gcc_scopes,
		.substitutions = substitutions,
		.on_failure = &on_failure,
	};

	if (setjmp(on_failure))
		return false;
	expect(&p, '_');
	expect(&p, 'Z');
	use_table(&p, symbols);
	out[p.length] = '\0';
	return true;
}

bool demangle(const char *symbol, char *out, size_t size)
{
	return size && (attempt(symbol, out, size, false) ||
			attempt(symbol, out, size, true));
}
