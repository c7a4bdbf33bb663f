#compdef manychain manychain-mpi
# The program prints the script, so that it fits the program's flags. That replaces this function.
local script
script=$(manychain completion zsh) && eval "$script" && _manychain "$@"
