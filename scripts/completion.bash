# shellcheck shell=bash
# Completion for memperf. Commands, options and keys all come from the program itself.

# _memperf_help PROGRAM SECTION [COMMAND...]: the lines of a section of the help.
_memperf_help() {
	"$1" "${@:3}" --help 2>/dev/null | sed -n "/^$2:/,/^\$/s/^ \+//p"
}

# _memperf_offer WORDS [PREFIX]
_memperf_offer() {
	mapfile -t COMPREPLY < <(compgen -P "${2-}" -W "$1" -- "${word#"${2-}"}" | sort -u)
}

# Completes the last item of a list such as "mem,+sym".
_memperf_offer_keys() {
	local list=--list-keys
	[[ ${command[0]} != script ]] || list=--list-fields
	compopt -o nospace 2>/dev/null
	_memperf_offer "$("$program" "$list")" "${word%"${word##*[,+{-]}"}"
}

_memperf() {
	local program=${1/#\~\//$HOME/} word=$2 previous=$3
	local before=("${COMP_WORDS[@]:1:COMP_CWORD-1}") command=() commands options typed

	# After "--" comes the program to be profiled.
	if [[ " ${before[*]} " == *" -- "* ]]; then
		[[ $previous != -- || $word == */* ]] || mapfile -t COMPREPLY < <(compgen -c -- "$word")
		return
	fi

	# Each word of a command leaves the words that may follow it.
	commands=$(_memperf_help "$program" Commands | sed 's/ \+[A-Z].*//')
	for typed in "${before[@]}"; do
		grep -qxF -- "$typed" < <(cut -d' ' -f1 <<<"$commands") || continue
		command+=("$typed")
		commands=$(sed -n "s/^$typed //p" <<<"$commands")
	done
	if [[ $commands ]]; then
		_memperf_offer "$(cut -d' ' -f1 <<<"$commands") --help"
		return
	fi

	# Of "-s, --sort KEYS   Group by...", that is "-s --sort".
	options=$(_memperf_help "$program" Options "${command[@]}" |
		grep -oE '^(-[^-],? *)?(--[a-z0-9A-Z-]+)?' | tr -d ,)
	[[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
	if [[ " $(grep -E -- '--(sort|fields)$' <<<"$options" | xargs) " == *" $previous "* ]]; then
		_memperf_offer_keys
	elif [[ $word == -* ]]; then
		_memperf_offer "$options"
	fi
}

complete -o default -F _memperf memperf
