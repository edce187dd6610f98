/*
 * A linker script for "make dist". musl's iconv() refers to 133 kB of tables
 * for East Asian encodings, which the fixed encodings of trace-list.c never
 * read. Give the tables addresses, but no bytes in the file. If profbox ever
 * converts from such an encoding, its table must be taken off this list.
 */
SECTIONS {
	.iconv_tables (NOLOAD) : {
		*libc.a:iconv.*(.rodata.big5 .rodata.gb18030 .rodata.hkscs
				.rodata.jis0208 .rodata.ksc .rodata.rev_jis)
	}
} INSERT AFTER .bss;
