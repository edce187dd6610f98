# Repeats the frames of a real CSV of Mesa's, with made-up times.
#
# Each row takes 1000 ns, and up to "noise" more, drawn by "seed".  The end of
# render pass "pass" of a frame, from 0, takes "extra" more.  A frame here is
# "group" frames of the file, and there are "frames" of them.
BEGIN { FS = OFS = ","; srand(seed) }
/^[0-9]+,/ && $1 >= 1 && $1 <= group { rows[count++] = $0 }
END {
	print "frame,batch,time_ns,event,"
	for (frame = 0; frame < frames; frame++) {
		for (i = passes = 0; i < count; i++) {
			$0 = rows[i]
			time += 1000 + int(rand() * noise)
			if ($4 ~ /end_render_pass/ && passes++ == pass)
				time += extra
			$1 = frame
			$3 = sprintf("%.0f", time)
			print
		}
	}
}
