#compdef bitsift
# Do not edit: 'cmake --build build --target update_packaging' writes this.

local command=$words[2] name
local -a names specs summaries
local -A spec_of

summaries=(
    'dedup:Print each line the first time its key appears'
    'plan:Work out a filter'\''s size, rate or capacity'
    'create:Make a saved set, from lists or a pipe'
    'add:Add keys to a set'
    'remove:Remove keys from a fingerprint table or a bitmap'
    'check:Print the lines whose key is in a set'
    'allow:Put keys on a filter'\''s exact allowlist'
    'info:Show a set'\''s parameters, fill and present error rate'
    'verify:Check every checksum in a set'
    'merge:Write the union of sets'
    'list:Print a bitmap'\''s values, ascending'
    'import:Make a set from another program'\''s filter or bitmap'
    'export:Write a set for Guava, BitSet, Roaring or Redis'
    'copy:Copy a set between a file and a server'
    'serve:Answer Postfix'\''s lookups from a set'
)

spec_of=(
    -s '*-s+[remember keys across runs; creates SET if missing]:SET:_files'
    --state '*--state=[remember keys across runs; creates SET if missing]:SET:_files'
    --seen '*--seen=[this list'\''s keys count as seen; may be repeated]:FILE:_files'
    --exact '*--exact[compare the keys'\'' bytes, so no new line is ever dropped]'
    --temp-dir '*--temp-dir=[for what --exact cannot hold in -m (default: TMPDIR)]:DIR:_files'
    -v '*-v[print only the lines that would be left out]'
    --invert '*--invert[print only the lines that would be left out]'
    --limit '*--limit=[stop after N new lines]:N: '
    --sort '*--sort[with a bitmap: print the values in ascending order]'
    --checkpoint '*--checkpoint=[commit the state this often (default 60; in a server 1)]:SECONDS: '
    -o '*-o+[write FILE whole or not at all; it may be an input]:FILE:_files'
    --output '*--output=[write FILE whole or not at all; it may be an input]:FILE:_files'
    --dropped '*--dropped=[also write the records that were left out]:FILE:_files'
    --output-dir '*--output-dir=[one output for each FILE, with its name and compression]:DIR:_files'
    --give-up '*--give-up[forget the state'\''s unfinished --output-dir run]'
    --explain '*--explain[print each key with the entry that decided]'
    --answers '*--answers[print 1 or 0 for every line, as it arrives]'
    -k '*-k+[this key in place of a list; may be repeated]:KEY: '
    --key '*--key=[this key in place of a list; may be repeated]:KEY: '
    -c '*-c[print only the number of selected lines]'
    --count '*--count[print only the number of selected lines]'
    -q '*-q[print nothing; stop at the first selected line]'
    --allow '*--allow=[put these keys on the allowlist]:FILE:_files'
    --remove '*--remove[take the keys off the allowlist]'
    --list '*--list[print the allowlist]'
    --op '*--op=[for bitmaps: or (default), and, xor, andnot]:OP:(or and xor andnot)'
    --from '*--from=[the format of IN, which is one of those above]:FORMAT:(guava bitset roaring roaring64 redis-bitmap redisbloom)'
    --filter '*--filter=[which of several RedisBloom filters in IN]:NAME: '
    --to '*--to=[guava, bitset, roaring, roaring64 or redis-bitmap]:FORMAT:(guava bitset roaring roaring64 redis-bitmap)'
    --funnel '*--funnel=[Guava'\''s: utf8, bytes, chars, int or long]:FUNNEL:(utf8 bytes chars int long)'
    --force '*--force[replace an existing file]'
    --socketmap '*--socketmap=[inet:127.0.0.1:PORT or unix:PATH]:ADDRESS: '
    --reply '*--reply=[the value of a listed key (default: REJECT listed)]:TEXT: '
    --log-hits '*--log-hits[say on standard error which keys were found, and why]'
    -n '*-n+[expected distinct keys: 50000, 1e9, 10M, 1B]:N: '
    --capacity '*--capacity=[expected distinct keys: 50000, 1e9, 10M, 1B]:N: '
    -p '*-p+[false-positive rate: 0.01, 1%, 1e-6 (default 1e-9)]:P: '
    --error-rate '*--error-rate=[false-positive rate: 0.01, 1%, 1e-6 (default 1e-9)]:P: '
    -m '*-m+[hard cap on the set: 1.25GB, 512MiB]:SIZE: '
    --memory '*--memory=[hard cap on the set: 1.25GB, 512MiB]:SIZE: '
    --no-grow '*--no-grow[stay at -n; when full, stop with exit status 3]'
    --overfill '*--overfill[when full, warn and go on at a rising rate]'
    --bitmap '*--bitmap[an exact bitmap of non-negative integers]'
    --window '*--window=[forget a key after 90s, 15m, 12h, 7d or 2w]:AGE: '
    --window-keys '*--window-keys=[forget a key once N newer ones have come]:N: '
    --refresh '*--refresh[with a window: a repeat restarts its key'\''s age]'
    --shards '*--shards=[in a server: split the set into N parts]:N: '
    --layout '*--layout=[blocked, classic as in Guava, or table to remove]:LAYOUT:(blocked classic table)'
    --bits '*--bits=[classic: the number of bits, with --hashes]:M: '
    --hashes '*--hashes=[classic: the bits that each key sets]:K: '
    --keys '*--keys=[text (default), url, domain, email, access or int]:KIND:(text url domain email int access)'
    -i '*-i[keys that differ only in letter case are one key]'
    --ignore-case '*--ignore-case[keys that differ only in letter case are one key]'
    --url-rule '*--url-rule=[for URLs: sort-query, drop-tracking, drop-routes, any-line]:RULE,...:(sort-query drop-tracking keep-routes drop-routes any-line)'
    --near '*--near[records are repeats if their texts are similar]'
    --similarity '*--similarity=[how similar for --near: 0.5 to 1 (default 0.8)]:S: '
    --paragraphs '*--paragraphs[compare each line of the field; dedup cuts repeats]'
    --ngram '*--ngram=[compare texts by their runs of N words, such as 13]:N: '
    --overlap '*--overlap=[of runs seen, above which texts match (dedup: 0.8)]:SHARE: '
    --seed '*--seed=[the hash seed; by default a fixed one]:N|random: '
    -f '*-f+[the key'\''s columns by number or name, or JSON fields]:A,B: '
    --field '*--field=[the key'\''s columns by number or name, or JSON fields]:A,B: '
    --format '*--format=[lines, csv, tsv (never quoted) or jsonl]:FORMAT:(lines csv tsv jsonl)'
    -d '*-d+[between columns: tab, or any other character]:C: '
    --delimiter '*--delimiter=[between columns: tab, or any other character]:C: '
    --header '*--header[each file'\''s first line is a header, not a key]'
    --no-header '*--no-header[a table'\''s first row is data, whatever it looks like]'
    --split '*--split=[several values on a line, separated by C]:C: '
    --skip-invalid '*--skip-invalid[go on past lines without a valid key, and count them]'
    -z '*-z[records end with NUL, not newline]'
    --null '*--null[records end with NUL, not newline]'
    --raw '*--raw[keep CR, byte-order marks and NUL in keys]'
    -j '*-j+[default: the cores available; output is the same]:N: '
    --threads '*--threads=[default: the cores available; output is the same]:N: '
    --stats '*--stats[a closing summary on standard error]'
    --json '*--json[print JSON, or give --stats as JSON]'
    --quiet '*--quiet[no progress or warnings]'
    -h '*-h[show this help]'
    --help '*--help[show this help]'
)

if ((CURRENT == 2)) && [[ $PREFIX == -* ]]; then
    compadd -- --help --version
    return
elif ((CURRENT == 2)) || [[ $command == help ]]; then
    _describe command summaries
    return
fi

case $command in
dedup) names=(-s --state --seen --exact --temp-dir -v --invert --limit --sort --checkpoint -o --output --dropped --output-dir --give-up --force -n --capacity -p --error-rate -m --memory --no-grow --overfill --bitmap --window --window-keys --refresh --layout --bits --hashes --keys -i --ignore-case --url-rule --near --similarity --paragraphs --ngram --overlap --seed -f --field --format -d --delimiter --header --no-header --split --skip-invalid -z --null --raw -j --threads --stats --json --quiet -h --help) ;;
plan) names=(-n --capacity -p --error-rate -m --memory --no-grow --window --window-keys --refresh --layout --bits --hashes --keys -i --ignore-case --url-rule --near --similarity --paragraphs --ngram --overlap --seed --json --quiet -h --help) ;;
create) names=(--allow --funnel --force -n --capacity -p --error-rate -m --memory --no-grow --overfill --bitmap --window --window-keys --refresh --shards --layout --bits --hashes --keys -i --ignore-case --url-rule --near --similarity --paragraphs --ngram --overlap --seed -f --field --format -d --delimiter --header --no-header --split --skip-invalid -z --null --raw -j --threads --stats --quiet -h --help) ;;
add) names=(-k --key --overfill -f --field --format -d --delimiter --header --no-header --split --skip-invalid -z --null --raw -j --threads --stats --quiet -h --help) ;;
remove) names=(-k --key -f --field --format -d --delimiter --header --no-header --split --skip-invalid -z --null --raw -j --threads --stats --quiet -h --help) ;;
check) names=(-v --invert -o --output --dropped --output-dir --explain --answers -k --key -c --count -q --force --overlap -f --field --format -d --delimiter --header --no-header --split --skip-invalid -z --null --raw -j --threads --stats --json --quiet -h --help) ;;
allow) names=(-k --key --remove --list --keys -f --field --format -d --delimiter --header --no-header --split --skip-invalid -z --null --raw -j --threads --stats --quiet -h --help) ;;
info) names=(--json --quiet -h --help) ;;
verify) names=(--quiet -h --help) ;;
merge) names=(--op --force --overfill --quiet -h --help) ;;
list) names=(-z --null --quiet -h --help) ;;
import) names=(--from --filter --funnel --force -n --capacity -p --error-rate -m --memory --no-grow --keys --quiet -h --help) ;;
export) names=(--to --force --quiet -h --help) ;;
copy) names=(--force --quiet -h --help) ;;
serve) names=(--socketmap --reply --log-hits --keys --quiet -h --help) ;;
esac
for name in $names; do
    specs+=($spec_of[$name])
done
shift words
((CURRENT--))
_arguments -s -S $specs '*:file:_files'
