# Each product's name (tag 0) arrives before its orders (tag 1), so only that name is ever held.
BEGIN { FS = OFS = "\t" }
$1 != product { product = $1; name = "(unknown)" }
$2 == 0 { name = $4 }
$2 == 1 { print $3, name, $4 }
