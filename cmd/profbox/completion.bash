# shellcheck shell=bash
# Completion for profbox and its applets.  _profbox_describe, which follows,
# sets these three from the option tables:
#
#   options      --flag or --flag=VALUE, where VALUE is DIR, FILE, a|b or a name
#   subcommands
#   wraps        yes, if the options end at a command

_profbox_offer() {
	local matches

	matches=$(compgen "$@" -- "$word") && mapfile -t COMPREPLY <<<"$matches"
}

_profbox_offer_files() {
	compopt -o filenames 2>/dev/null
	_profbox_offer "$@"
}

_profbox() {
	local word=${COMP_WORDS[COMP_CWORD]} context=${1##*/}
	local options subcommands wraps value='' ended='' i list

	_profbox_describe "${context/#profbox-*/profbox}" || return
	for ((i = 1; i < COMP_CWORD; i++)); do
		local earlier=${COMP_WORDS[i]}
		# bash makes a word of each = and : in --flag=a:b.
		if [[ $value ]]; then
			[[ $earlier = [=:] || ${COMP_WORDS[i + 1]} = [=:] ]] || value=
		elif [[ $earlier = -- ]]; then
			ended=yes
		elif [[ $earlier = -* && ! $ended ]]; then
			[[ " $options" =~ " $earlier="([^ ]+) ]] && value=${BASH_REMATCH[1]}
		elif [[ $subcommands ]]; then
			context="$context $earlier"
			context=${context#profbox* }
			_profbox_describe "$context" || return
		elif [[ $wraps ]]; then
			_profbox_offer_files -f
			return
		fi
	done

	[[ $value && $word = = ]] && word=
	case $value in
	DIR) _profbox_offer_files -d ;;
	FILE) _profbox_offer_files -f ;;
	COMMAND) _profbox_offer -c ;;
	*'|'*) _profbox_offer -W "${value//|/ }" ;;
	?*) ;;
	*)
		if [[ $word = -* && ! $ended ]]; then
			read -ra list <<<"$options"
			_profbox_offer -W "${list[*]%%=*} --help --version"
		elif [[ $subcommands ]]; then
			_profbox_offer -W "$subcommands"
		elif [[ $wraps ]]; then
			_profbox_offer_files -c
		else
			_profbox_offer_files -f
		fi
		;;
	esac
}
