#include "cli/usage/completion.h"

namespace slipway::cli {
namespace {

// It needs neither the bash-completion package nor more than bash 4.
constexpr std::string_view kBash =
    R"script(# Completion of slipway in bash. Load it with: source <(slipway completion bash)
_slipway() {
  local word kind words=()
  # bash leaves the words quoted, and makes three of --output=json.
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    word=${word//[\\\"\']/}
    [[ $word == = ]] || words+=("${word/#\~\//$HOME/}")
  done
  COMPREPLY=()
  {
    read -r kind
    while IFS=$'\t' read -r word _; do COMPREPLY+=("$word"); done
  } < <("${1/#\~\//$HOME/}" __complete "${words[@]}" "$2" 2>/dev/null)
  case $kind in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
  esac
}
complete -F _slipway slipway
)script";

constexpr std::string_view kZsh = R"script(#compdef slipway
# Completion of slipway in zsh. Put it in $fpath as _slipway, or after compinit: source <(slipway completion zsh)
_slipway() {
  local -a typed answer
  typed=("${(@Q)words[1,CURRENT-1]}")
  typed=("${(@)typed/#\~\//$HOME/}")
  answer=("${(@f)$("$typed[1]" __complete "${(@)typed[2,-1]}" "${(Q)PREFIX}" 2>/dev/null)}")
  case $answer[1] in
    files) compset -P 1 '--*='; _files ;;
    folders) compset -P 1 '--*='; _files -/ ;;
    *)
      answer=("${(@)${(@)answer[2,-1]%$'\t'}/$'\t'/:}")
      _describe slipway answer
      ;;
  esac
}
if [[ $funcstack[1] == _slipway ]]; then _slipway "$@"; else compdef _slipway slipway; fi
)script";

constexpr std::string_view kFish =
    R"script(# Completion of slipway in fish. Load it with: slipway completion fish | source
function __slipway_answer
    set -l typed (commandline -opc | string replace -r '^~/' "$HOME/")
    set -l current (commandline -ct)
    $typed[1] __complete $typed[2..] "$current" 2>/dev/null
end

function __slipway_wants_path
    contains -- (__slipway_answer)[1] files folders
end

complete -c slipway -f -a '(__slipway_answer)[2..]'
complete -c slipway -n __slipway_wants_path -F
)script";

}  // namespace

std::string_view CompletionScript(std::string_view shell) {
  return shell == "zsh" ? kZsh : shell == "fish" ? kFish : kBash;
}

}  // namespace slipway::cli
