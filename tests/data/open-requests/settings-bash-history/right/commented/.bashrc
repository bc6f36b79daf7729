# Interactive shells only
case $- in
    *i*) ;;
      *) return;;
esac

# History
HISTCONTROL=ignoreboth
HISTSIZE=50000
HISTFILESIZE=50000
shopt -s histappend

# Aliases
alias ll='ls -alF'
alias cp='cp -i'
# alias rm='rm -i'
alias gs='git status'

export EDITOR=nano
export PATH="$HOME/bin:$PATH"
alias gl="git log --oneline"
