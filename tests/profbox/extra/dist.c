/* The files that make dist builds. The ARM binaries are run by tests/vm. */
#include "lib/base/path.h"
#include "tests/support/test.h"

#define DIST SOURCE_ROOT "/build/dist"

enum {
	/* A guard against growth. profbox-performance(7) has the missed target.
	 */
	SIZE_LIMIT = 900000,
	LARGEST_PAGE = 65536,
};

const char *suite_prepare(void)
{
	return access(DIST "/SHA256SUMS", F_OK) ? "make dist has not been run"
						: NULL;
}

static const struct {
	const char *path, *machine;
} binaries[] = {
	{ DIST "/profbox-x86_64", "X86-64" },
	{ DIST "/profbox-aarch64", "AArch64" },
	{ DIST "/profbox-armv7", "hard-float ABI" },
};

TEST_ROWS_BY(binary_is_a_small_stripped_static_pie, binaries, path)
{
	const char *elf = shell(
		"readelf -W --file-header --segments --dynamic --sections %s",
		binaries[row].path);

	ck_assert_int_lt(path_size(binaries[row].path), SIZE_LIMIT);
	assert_has(elf, binaries[row].machine);
	assert_has(elf, "DYN (Position-Independent Executable");
	assert_lacks(elf, "INTERP");
	assert_lacks(elf, "NEEDED");
	assert_lacks(elf, "TEXTREL");
	assert_lacks(elf, ".symtab");
	assert_lacks(elf, " RWE ");
}

TEST(aarch64_segments_suit_large_pages)
{
	char *next = (char *)shell(
		"readelf -W --segments %s | awk '$1 == \"LOAD\" { print $2, $3, $6, $NF }'",
		binaries[1].path);
	unsigned long long pages_used = 0;

	ck_assert(*next);
	while (*next) {
		unsigned long long offset = strtoull(next, &next, 16);
		unsigned long long address = strtoull(next, &next, 16);
		unsigned long long size = strtoull(next, &next, 16);

		ck_assert_uint_ge(strtoull(next, &next, 16), LARGEST_PAGE);
		ck_assert_uint_eq(offset % LARGEST_PAGE,
				  address % LARGEST_PAGE);
		/*
		 * Segments have different permissions and cannot share a page.
		 */
		ck_assert_uint_ge(address / LARGEST_PAGE, pages_used);
		pages_used = (address + size + LARGEST_PAGE - 1) / LARGEST_PAGE;
	}
}

TEST(sums_cover_everything_and_the_tarball_is_whole)
{
	assert_same(shell("cd " DIST
			  "; sha256sum -c SHA256SUMS | cut -d: -f1 | sort"),
		    shell("ls " DIST " | grep -v SUMS"));
	shell("tar xf " DIST "/*.tar.gz; cd profbox-" VERSION
	      "; diff -r man $TESTS/../man;"
	      "profbox --completion bash | cmp - completions/profbox; profbox --completion zsh | cmp - completions/_profbox");
	assert_has(shell("profbox --list"), "tp-bench");
	assert_same(shell("*/profbox-$(uname -m) --list"),
		    shell("profbox --list"));
}

/* gcc 12 has miscompiled the start of a child process with these flags. */
TEST(plain_make_works_with_link_time_optimisation)
{
	shell("cp -R $TESTS/../Makefile $TESTS/../cmd $TESTS/../lib .;"
	      "make -s -j2 CFLAGS='-Os -flto' APPLETS=tracy-capture-run");
	suite_use_fakes();
	assert_status(
		run("build/profbox tracy-capture-run puppet connect 76 zone z"),
		0);
	assert_same(shell("grep -ao '\\[.*' .tracy/*.tracy"), "[z]");
}

TEST(build_elsewhere_is_identical)
{
	shell("umask 077; mkdir -p other/place; cd other/place; for part in Makefile README.md LICENSE cmd lib man; do cp -R $TESTS/../$part .; done;"
	      "TZ=Asia/Tokyo make -s -j2 dist PROFBOX_CACHE=%s",
	      suite_cache());
	assert_same(shell("cat other/place/build/dist/SHA256SUMS"),
		    shell("cat " DIST "/SHA256SUMS"));
}
