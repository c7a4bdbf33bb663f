# bash-completion loads this on first use. The program prints the script, so that it fits the program's flags.
eval "$(manychain completion bash)"
