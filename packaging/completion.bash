# Do not edit: 'cmake --build build --target update_packaging' writes this.

# Returning early leaves the word to bash, which completes it as a file name.
_bitsift() {
    local typed=$2 previous=$3 command=${COMP_WORDS[1]} words=
    # Bash makes three words of --keys=url.
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}

    if ((COMP_CWORD == 1)) && [[ $typed == -* ]]; then
        words='--help --version'
    elif ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        words='dedup plan create add remove check allow info verify merge list import export copy serve'
    else
        case $previous in
        -s | --state) return 0 ;;
        --seen) return 0 ;;
        --temp-dir) return 0 ;;
        --limit) ;;
        --checkpoint) ;;
        -o | --output) return 0 ;;
        --dropped) return 0 ;;
        --output-dir) return 0 ;;
        -k | --key) ;;
        --allow) return 0 ;;
        --op) words='or and xor andnot' ;;
        --from) words='guava bitset roaring roaring64 redis-bitmap redisbloom' ;;
        --filter) ;;
        --to) words='guava bitset roaring roaring64 redis-bitmap' ;;
        --funnel) words='utf8 bytes chars int long' ;;
        --socketmap) ;;
        --reply) ;;
        -n | --capacity) ;;
        -p | --error-rate) ;;
        -m | --memory) ;;
        --window) ;;
        --window-keys) ;;
        --shards) ;;
        --layout) words='blocked classic table' ;;
        --bits) ;;
        --hashes) ;;
        --keys) words='text url domain email int access' ;;
        --url-rule) words='sort-query drop-tracking keep-routes drop-routes any-line' ;;
        --similarity) ;;
        --ngram) ;;
        --overlap) ;;
        --seed) ;;
        -f | --field) ;;
        --format) words='lines csv tsv jsonl' ;;
        -d | --delimiter) ;;
        --split) ;;
        -j | --threads) ;;
        *)
            [[ $typed == -* ]] || return 0
            case $command in
            dedup) words='-s --state --seen --exact --temp-dir -v --invert --limit --sort --checkpoint -o --output --dropped --output-dir --give-up --force -n --capacity -p --error-rate -m --memory --no-grow --overfill --bitmap --window --window-keys --refresh --layout --bits --hashes --keys -i --ignore-case --url-rule --near --similarity --paragraphs --ngram --overlap --seed -f --field --format -d --delimiter --header --no-header --split --skip-invalid -z --null --raw -j --threads --stats --json --quiet -h --help' ;;
            plan) words='-n --capacity -p --error-rate -m --memory --no-grow --window --window-keys --refresh --layout --bits --hashes --keys -i --ignore-case --url-rule --near --similarity --paragraphs --ngram --overlap --seed --json --quiet -h --help' ;;
            create) words='--allow --funnel --force -n --capacity -p --error-rate -m --memory --no-grow --overfill --bitmap --window --window-keys --refresh --shards --layout --bits --hashes --keys -i --ignore-case --url-rule --near --similarity --paragraphs --ngram --overlap --seed -f --field --format -d --delimiter --header --no-header --split --skip-invalid -z --null --raw -j --threads --stats --quiet -h --help' ;;
            add) words='-k --key --overfill -f --field --format -d --delimiter --header --no-header --split --skip-invalid -z --null --raw -j --threads --stats --quiet -h --help' ;;
            remove) words='-k --key -f --field --format -d --delimiter --header --no-header --split --skip-invalid -z --null --raw -j --threads --stats --quiet -h --help' ;;
            check) words='-v --invert -o --output --dropped --output-dir --explain --answers -k --key -c --count -q --force --overlap -f --field --format -d --delimiter --header --no-header --split --skip-invalid -z --null --raw -j --threads --stats --json --quiet -h --help' ;;
            allow) words='-k --key --remove --list --keys -f --field --format -d --delimiter --header --no-header --split --skip-invalid -z --null --raw -j --threads --stats --quiet -h --help' ;;
            info) words='--json --quiet -h --help' ;;
            verify) words='--quiet -h --help' ;;
            merge) words='--op --force --overfill --quiet -h --help' ;;
            list) words='-z --null --quiet -h --help' ;;
            import) words='--from --filter --funnel --force -n --capacity -p --error-rate -m --memory --no-grow --keys --quiet -h --help' ;;
            export) words='--to --force --quiet -h --help' ;;
            copy) words='--force --quiet -h --help' ;;
            serve) words='--socketmap --reply --log-hits --keys --quiet -h --help' ;;
            esac
            ;;
        esac
    fi
    compopt +o default
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}

complete -o default -F _bitsift bitsift
