# Runs one fence in the folder and with the variables that the last one left.
#   bash session.sh STATE FENCE
source "$1"
trap '{ export -p; printf "cd %q\n" "$PWD"; } > "$1"' EXIT
set -aeo pipefail
source "$2"
