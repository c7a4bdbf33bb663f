#include "host/cli/completion.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <string_view>
#include <vector>

namespace manychain::cli {
namespace {

/// A flag, or without a name the words that follow no flag.
struct Argument {
  enum class Takes { kNothing, kFile, kFolder, kChoice, kOther };

  std::string name;
  std::string help;
  Takes takes = Takes::kNothing;
  std::string choices = {};  // NOLINT(readability-redundant-string-init): with spaces between them
};

/// The kind of value is the one that the help shows, such as `FILE` or `{auto,cuda,cpu}`.
Argument argument_of(const CLI::Option& option) {
  using Takes = Argument::Takes;
  Argument argument{option.get_lnames().empty() ? "" : option.get_lnames()[0], option.get_description()};
  if (option.get_items_expected_max() == 0) return argument;
  const std::string type = option.get_type_name();
  if (const std::size_t brace = type.find('{'); brace != std::string::npos) {
    argument.choices = type.substr(brace + 1, type.find('}') - brace - 1);
    std::ranges::replace(argument.choices, ',', ' ');
  }
  argument.takes = !argument.choices.empty()                    ? Takes::kChoice
                   : type.starts_with("FILE") || type == "STEM" ? Takes::kFile
                   : type == "FOLDER"                           ? Takes::kFolder
                                                                : Takes::kOther;
  return argument;
}

std::vector<Argument> arguments_of(const CLI::App& command) {
  std::vector<Argument> arguments;
  for (const CLI::Option* option : command.get_options()) {
    const Argument argument = argument_of(*option);
    const bool is_hidden = option->get_group().empty();
    // A batch has a model and then data sets, which are files alike.
    if (!is_hidden && std::ranges::count(arguments, argument.name, &Argument::name) == 0) arguments.push_back(argument);
  }
  return arguments;
}

std::vector<const CLI::App*> commands_of(const CLI::App& program) { return program.get_subcommands(nullptr); }

std::string with_backslashes(std::string_view text, std::string_view marks) {
  std::string result;
  for (const char c : text) {
    if (marks.find(c) != std::string_view::npos) result += '\\';
    result += c;
  }
  return result;
}

// --- bash

constexpr std::string_view kBashStart =
    R"sh(# Completion of manychain. In ~/.bashrc: eval "$(manychain completion bash)"
_manychain_words() { COMPREPLY=($(compgen -W "$1" -- "$word")); }

# The shell's own completion knows how to quote the names of files.
_manychain_paths() { compopt -o "$1" 2> /dev/null; }

_manychain() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} command=
  COMPREPLY=()
  compopt +o default 2> /dev/null  # bash 3, as on a Mac, has no compopt and offers files everywhere
  # The shell splits --flag=value into three words.
  if [[ $word == = ]]; then word=; elif [[ $before == = ]]; then before=${COMP_WORDS[COMP_CWORD - 2]}; fi
  ((COMP_CWORD > 1)) && command=${COMP_WORDS[1]}
  case $command in
)sh";

std::string bash_action(const Argument& argument) {
  switch (argument.takes) {
    case Argument::Takes::kFile:
      return "_manychain_paths default";
    case Argument::Takes::kFolder:
      return "_manychain_paths dirnames";
    case Argument::Takes::kChoice:
      return "_manychain_words '" + argument.choices + "'";
    default:
      return ":";
  }
}

std::string bash_case(const std::string& command, const std::vector<Argument>& arguments) {
  std::string flags;
  std::string otherwise;
  std::string text = "  '" + command + "')\n    case $before in\n";
  for (const Argument& argument : arguments) {
    if (argument.name.empty()) {
      otherwise = bash_action(argument);
      continue;
    }
    flags += " --" + argument.name;
    if (argument.takes != Argument::Takes::kNothing)
      text += "    --" + argument.name + ") " + bash_action(argument) + " ;;\n";
  }
  const std::string offer = "_manychain_words '" + flags.substr(1) + "'";
  return text + "    *) " +
         (otherwise.empty() ? offer : "if [[ $word == -* ]]; then " + offer + "; else " + otherwise + "; fi") +
         " ;;\n    esac ;;\n";
}

std::string bash_script(const CLI::App& program) {
  std::string text(kBashStart);
  Argument names{"", "", Argument::Takes::kChoice};
  for (const CLI::App* command : commands_of(program)) {
    names.choices += (names.choices.empty() ? "" : " ") + command->get_name();
    text += bash_case(command->get_name(), arguments_of(*command));
  }
  std::vector<Argument> first_word = arguments_of(program);
  first_word.push_back(names);
  return text + bash_case("", first_word) + "  esac\n}\ncomplete -o default -F _manychain manychain manychain-mpi\n";
}

// --- zsh

std::string zsh_quoted(std::string_view text) {
  std::string result = "'";
  for (const char c : text) result += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return result + "'";
}

/// As `_arguments` takes them. The `*` lets a flag come again.
std::string zsh_specifications(const CLI::App& command) {
  using Takes = Argument::Takes;
  std::string text;
  for (const Argument& argument : arguments_of(command)) {
    const std::string action = argument.takes == Takes::kFile     ? "_files"
                               : argument.takes == Takes::kFolder ? "_files -/"
                               : argument.takes == Takes::kChoice ? "(" + argument.choices + ")"
                                                                  : " ";
    const bool has_value = argument.takes != Takes::kNothing;
    const std::string flag =
        "--" + argument.name + (has_value ? "=[" : "[") + with_backslashes(argument.help, "\\[]:") + "]";
    text +=
        " \\\n      " + zsh_quoted("*" + (argument.name.empty() ? "" : flag) + (has_value ? ":value:" + action : ""));
  }
  return text;
}

std::string zsh_script(const CLI::App& program) {
  std::string names;
  std::string cases;
  for (const CLI::App* command : commands_of(program)) {
    names += "    " + zsh_quoted(command->get_name() + ":" + command->get_description()) + "\n";
    cases += "  " + command->get_name() + ")\n    _arguments" + zsh_specifications(*command) + " ;;\n";
  }
  return "#compdef manychain manychain-mpi\n"
         "# In ~/.zshrc, after compinit: eval \"$(manychain completion zsh)\"\n"
         "_manychain() {\n  local -a names=(\n" +
         names + "  )\n  if ((CURRENT == 2)); then\n    _describe command names || _arguments" +
         zsh_specifications(program) + "\n    return\n  fi\n  shift words\n  ((CURRENT--))\n  case $words[1] in\n" +
         cases +
         "  esac\n}\n"
         "# As a file in $fpath, this text is itself the function.\n"
         "if [[ $funcstack[1] == _manychain ]]; then _manychain \"$@\"; else compdef _manychain manychain "
         "manychain-mpi; fi\n";
}

// --- fish

std::string fish_quoted(std::string_view text) { return "'" + with_backslashes(text, "\\'") + "'"; }

std::string fish_lines(const CLI::App& command, const std::string& condition) {
  using Takes = Argument::Takes;
  std::string text;
  for (const Argument& argument : arguments_of(command)) {
    text += "complete -c manychain -n " + fish_quoted(condition);
    if (!argument.name.empty()) text += " -l " + argument.name + (argument.takes != Takes::kNothing ? " -r" : "");
    if (argument.takes != Takes::kNothing) text += argument.takes == Takes::kFile ? " -F" : " -f";
    if (argument.takes == Takes::kFolder) text += " -a '(__fish_complete_directories)'";
    if (argument.takes == Takes::kChoice) text += " -a " + fish_quoted(argument.choices);
    text += " -d " + fish_quoted(argument.help) + "\n";
  }
  return text;
}

std::string fish_script(const CLI::App& program) {
  std::string text =
      "# In ~/.config/fish/config.fish: manychain completion fish | source\n"
      "function __manychain_command_is\n"
      "    set -l words (commandline -opc)\n"
      "    test \"$words[2]\" = \"$argv[1]\"\n"
      "end\n"
      "complete -c manychain -f\n"
      "complete -c manychain-mpi -w manychain\n" +
      fish_lines(program, "__manychain_command_is");
  for (const CLI::App* command : commands_of(program)) {
    text += "complete -c manychain -n __manychain_command_is -a " + command->get_name() + " -d " +
            fish_quoted(command->get_description()) + "\n" +
            fish_lines(*command, "__manychain_command_is " + command->get_name());
  }
  return text;
}

}  // namespace

std::string completion_script(const CLI::App& program, Shell shell) {
  if (shell == Shell::kBash) return bash_script(program);
  return shell == Shell::kZsh ? zsh_script(program) : fish_script(program);
}

}  // namespace manychain::cli
