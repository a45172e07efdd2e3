#!/bin/sh
# Builds a blocklist of domains and serves it to Postfix.
#   examples/blocklist.sh SPAM_LIST GOOD_LIST SET ADDRESS
set -eu

bitsift create --force --keys domain "$3" "$1" --allow "$2"
exec bitsift serve "$3" --socketmap "$4" --reply 'REJECT this domain is listed'
