# Of files shipped under one name the first counts, -file going before -files. An archive of an unknown type is not unpacked.
mkdir a b c
echo first >a/x; echo second >b/x; echo third >c/x; echo plain >a/y.rar; : >in
streaming -files a/x,b/x -archives a/y.rar#y -file c/x -input in -output out -mapper 'cat x y' -numReduceTasks 0
