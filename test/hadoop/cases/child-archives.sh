# -archives unpacks tar, tar.gz, tgz, zip and jar into a folder named by the #alias or the archive's own name.
mkdir -p src/tree/lib
: >in
for type in a.tar b.tar.gz c.tgz d.zip e.jar; do
  echo "from $type" >src/tree/lib/data
  case $type in
    *.tar) tar -C src/tree -cf src/$type lib ;;
    *gz) tar -C src/tree -czf src/$type lib ;;
    *) zip_folder src/$type src/tree ;;
  esac
done
streaming -archives 'src/a.tar#a,src/b.tar.gz#b,src/c.tgz,src/d.zip#d,src/e.jar' -input in -output out \
  -mapper 'cat a/lib/data b/lib/data c.tgz/lib/data d/lib/data e.jar/lib/data' -numReduceTasks 0
