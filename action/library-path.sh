# setup-python's builds find their libpython only in the tool cache of GitHub's own runners. Elsewhere
# they need this variable, which is set here so that the job's other steps keep their own.
if ! "$PYTHON" -I -c "" 2> /dev/null; then
  export LD_LIBRARY_PATH="$(dirname "$PYTHON")/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
fi
