/* The C++ demangler on valid symbols, on invalid ones, and at its limits. */
#include "cmd/d8-perf/symbol/demangle.h"
#include "tests/support/test.h"

static const struct {
	const char *symbol, *name;
} names[] = {
	/* Plain and nested names */
	{ "_Z3fooi", "foo" },
	{ "_ZL3bar", "bar" },
	{ "_ZN2v88internal4Heap8ScavengeEv", "v8::internal::Heap::Scavenge" },
	{ "_ZNKSt6vectorIiSaIiEE4sizeEv", "std::vector<>::size" },
	{ "_ZSt4sortIPiEvT_S1_", "std::sort<>" },
	{ "_ZN12_GLOBAL__N_14workEv", "(anonymous namespace)::work" },
	{ "_ZN1A4nameB5cxx11B1xEv", "A::name[abi:cxx11][abi:x]" },
	{ "_ZNSo5flushEv", "std::basic_ostream<>::flush" },

	/* Clones and versions */
	{ "_Z1fv.cold", "f" },
	{ "_ZN1A1fEi.isra.0.part.0", "A::f" },
	{ "_ZN1AD2Ev.llvm.123", "A::~A" },
	{ "_ZThn8_N1A1fEi.constprop.0", "non-virtual thunk to A::f(int)" },

	/* Constructors and destructors */
	{ "_ZN1AC2Ev", "A::A" },
	{ "_ZN1AIN1B1CEED0Ev", "A<>::~A" },
	{ "_ZN1AB3tagC1IiEET_", "A[abi:tag]::A<>" },
	{ "_ZNSsC1Ev", "std::basic_string<>::basic_string" },
	{ "_ZNSaIcED2Ev", "std::allocator<>::~allocator" },

	/* Operators */
	{ "_Znwm", "operator new" },
	{ "_ZdaPv", "operator delete[]" },
	{ "_ZN1ArMEi", "A::operator%=" },
	{ "_ZN1AixEm", "A::operator[]" },
	{ "_ZN1AltIiEEbT_", "A::operator< <>" },
	{ "_ZN1AgtIiEEbT_", "A::operator><>" },
	{ "_Zli3_kme", "operator\"\" _km" },
	{ "_ZNK1AcvbEv", "A::operator bool" },
	{ "_ZN1AcvPFviEEv", "A::operator void (*)(int)" },
	{ "_ZN1AcvPT_IcEEv", "A::operator char*<>" },
	{ "_ZN1AcvSt6vectorIiEEv", "A::operator std::vector<>" },

	/* Local names, lambdas and unnamed types */
	{ "_ZZ4mainE1x", "main::x" },
	{ "_ZZ1fvE1x_0", "f()::x" },
	{ "_ZZ1fvEs", "f()::string literal" },
	{ "_ZZ1fiEd0_1x", "f(int)::{default arg#2}::x" },
	{ "_ZZNKR1A1fEvEN1B1gEv", "A::f() const &::B::g" },
	{ "_ZZ1fvENKUliPKcE0_clEiS0_",
	  "f()::{lambda(int, char const*)#2}::operator()" },
	{ "_ZZ1fvENKUlRT_T0_E_clIiiEEDaS0_S1_",
	  "f()::{lambda(auto:1&, auto:2)#1}::operator()<>" },
	{ "_ZZ1fvENKUlTyvE_clIiEEDav", "f()::{lambda<>()#1}::operator()<>" },
	{ "_ZNK1A1xMUlvE_clEv", "A::x::{lambda()#1}::operator()" },
	{ "_ZN1AUt0_1fEv", "A::{unnamed type#2}::f" },
	{ "_ZZZ1fvENKUlvE_clEvE1x",
	  "f()::{lambda()#1}::operator()() const::x" },

	/* Types */
	{ "_ZZ1fmxDnzE1x",
	  "f(unsigned long, long long, decltype(nullptr), ...)::x" },
	{ "_ZZ1fPVKiPrPcE1x", "f(int const volatile*, char* restrict*)::x" },
	{ "_ZZ1fPFPFvcEiEE1x", "f(void (*(*)(int))(char))::x" },
	{ "_ZZ1fRA2_A3_KiE1x", "f(int const (&) [2][3])::x" },
	{ "_ZZ1fPA_PFvvEE1x", "f(void (* (*) [])())::x" },
	{ "_ZZ1fM1AiMS_KFvvOEE1x", "f(int A::*, void (A::*)() const &&)::x" },
	{ "_ZZ1fPDoFvvEE1x", "f(void (*)() noexcept)::x" },
	{ "_ZZ1fDv4_fCdDF16_E1x",
	  "f(float __vector(4), double _Complex, _Float16)::x" },
	{ "_ZZ1fU3farPiu3vecE1x", "f(int* far, vec)::x" },

	/* Substitutions and template parameters */
	{ "_ZZN1A1B1fES_S0_PS0_S1_E1x", "A::B::f(A, A::B, A::B*, A::B*)::x" },
	{ "_ZZ1fISt6vectorEvT_IiES1_S2_E1x",
	  "f<>(std::vector<>, std::vector, std::vector<>)::x" },
	{ "_ZZ1fIiPcET_T0_S1_E1x", "f<>(char*, int)::x" },
	{ "_ZZN1AC1IiEET_E1x", "A::A<>(int)::x" },
	{ "_ZZ1fIKiEvPKT_E1x", "f<>(int const*)::x" },
	{ "_ZZ1fIRiOcEvOT_RT0_OT0_E1x", "f<>(int&, char&, char&&)::x" },
	{ "_ZZ1fIJiRcEEvDpOT_bE1x", "f<>(int&&, char&, bool)::x" },
	{ "_ZZ1fIJEEviDpRKT_E1x", "f<>(int)::x" },

	/* Expressions are skipped, but their types are numbered */
	{ "_ZZ1fILi3ELb0EL_Z1gP1AEEvS1_E1x", "f<>(A*)::x" },
	{ "_ZZ1fIiEDTplcl1gfp_EstPT_ES1_E1x", "f<>(int*)::x" },
	{ "_ZZ1fIiEN1BIXsr1AIT_E1vEE1tES3_E1x", "f<>(A<>)::x" },
	{ "_ZZ1fIiEN1BIXsr1AIT_EE1vEE1tES2_E1x", "f<>(B<>)::x" },
	{ "_ZZ1fIiEDTgsnwcvPvLi0E_T_piEES0_E1x", "f<>(void*)::x" },

	/* Symbols that the compiler generates */
	{ "_ZTVN1A1BE", "vtable for A::B" },
	{ "_ZTT1A", "VTT for A" },
	{ "_ZTIPKc", "typeinfo for char const*" },
	{ "_ZTSFviE", "typeinfo name for void (int)" },
	{ "_ZTC1A8_1B", "construction vtable for B-in-A" },
	{ "_ZGVZ1fvE1x", "guard variable for f()::x" },
	{ "_ZTHN1A1xE", "TLS init function for A::x" },
	{ "_ZTW1x", "TLS wrapper function for x" },
	{ "_ZThn8_NK1A1fEi", "non-virtual thunk to A::f(int) const" },
	{ "_ZTv0_n24_N1AD1Ev", "virtual thunk to A::~A()" },
	{ "_ZTch0_v0_n24_N1A1fEv", "covariant return thunk to A::f()" },
	{ "_ZGTt1fi", "transaction clone for f(int)" },

	/* Where c++filt 2.40 says something else, or nothing */
	{ "_ZN1BCI21AEi", "B::B" },
	{ "_ZZ1fILi2EEvRAT__cE1x", "f<>(char (&) [...])::x" },
	{ "_ZZ1fIiEvT_DtfL0p_EE1x", "f<>(int, decltype (...))::x" },
	{ "_ZZ1fIJiEEvDp1AIT_EE1x", "f<>(A<>...)::x" },
	{ "_ZZ1fITniLi0ETk1CcQ1DIT0_EEvT0_Q1EE1x", "f<>(char)::x" },
};

TEST_ROWS_BY(symbol_is_demangled, names, symbol)
{
	char name[256];

	ck_assert_msg(demangle(names[row].symbol, name, sizeof name),
		      "%s was refused", names[row].symbol);
	assert_same(name, names[row].name);
}

/* Each buffer has the exact size, so that ASan catches any overrun. */
TEST_ROWS_BY(name_fits_or_is_refused, names, symbol)
{
	for (size_t size = 1; size <= strlen(names[row].name) + 1; size++) {
		char *name = malloc(size);

		if (demangle(names[row].symbol, name, size))
			assert_same(name, names[row].name);
		free(name);
	}
	ck_assert(!demangle(names[row].symbol, NULL, 0));
}

/* ASan is the check here: it fails the test on a read past the end. */
TEST_ROWS_BY(cut_symbol_is_not_read_past_its_end, names, symbol)
{
	for (size_t length = 0; names[row].symbol[length]; length++) {
		char *symbol = strndup(names[row].symbol, length);
		char name[256];

		demangle(symbol, name, sizeof name);
		free(symbol);
	}
}

static const char *const refused[] = {
	"",
	"main",
	"_Z",
	"_Z0",
	"_Z4foo",
	"_Z4294967297f",
	"_ZN1A",
	"_ZNE",
	"_Z1fIi",
	"_ZC1v",	   /* a constructor of no class */
	"_ZN1AzzEv",	   /* no such operator */
	"_ZNSz1fEv",	   /* no such abbreviation */
	"_ZZ1fS_E1x",	   /* no such substitution */
	"_ZZ1fIiEvT0_E1x", /* no such argument */
	"_ZZ1fIT_EvT_E1x", /* an argument that is itself */
	"_Z\377\377",
};

TEST_STRINGS(invalid_symbol_is_refused, refused)
{
	char name[256];

	ck_assert_msg(!demangle(refused[row], name, sizeof name),
		      "%s was demangled as %s", refused[row], name);
}

/* Whether the demangler takes head, then part so many times, then tail. */
static bool accepts(const char *head, const char *part, int times,
		    const char *tail)
{
	static char symbol[2 * DEMANGLE_READ_MAX], name[2 * DEMANGLE_READ_MAX];
	char *end = stpcpy(symbol, head);

	while (times--)
		end = stpcpy(end, part);
	stpcpy(end, tail);
	return demangle(symbol, name, sizeof name);
}

static const struct {
	const char *name, *head, *part, *tail;
	int within, past;
} limits[] = {
	{ "nested types", "_ZTI", "P", "i", DEMANGLE_DEPTH_MAX / 2 - 1,
	  DEMANGLE_DEPTH_MAX / 2 },
	{ "nested expressions", "_Z1fIX", "nt", "T_EE", DEMANGLE_DEPTH_MAX / 2,
	  DEMANGLE_DEPTH_MAX },
	{ "substitutions", "_ZN", "1a", "1fE", DEMANGLE_SUBSTITUTIONS_MAX,
	  DEMANGLE_SUBSTITUTIONS_MAX + 1 },
	{ "length", "_Z1fI", "i", "E", DEMANGLE_READ_MAX - 6,
	  DEMANGLE_READ_MAX - 5 },
};

TEST_ROWS(symbol_is_accepted_up_to_each_limit, limits)
{
	ck_assert(accepts(limits[row].head, limits[row].part,
			  limits[row].within, limits[row].tail));
	ck_assert(!accepts(limits[row].head, limits[row].part, limits[row].past,
			   limits[row].tail));
}

/* Each type names the previous type twice, so the last would take gigabytes. */
TEST(name_that_grows_exponentially_is_refused)
{
	char symbol[512], *end = stpcpy(symbol, "_ZZ1f1A1B");

	for (const char *id = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY"; *id; id++)
		end += sprintf(end, "FvS%c_S%c_E", *id, *id);
	ck_assert(!accepts(symbol, "", 0, "E1x"));
	strstr(symbol, "FvS4_")[0] = '\0';
	ck_assert(accepts(symbol, "", 0, "E1x"));
}
