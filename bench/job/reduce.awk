# Joining "" makes a string, so that the words 1 and 1.0 stay apart.
BEGIN { FS = OFS = "\t" }
$1 "" != word { if (NR > 1) print word, count; word = $1 ""; count = 0 }
{ count += $2 }
END { if (NR > 0) print word, count }
