## Slash commands and settings

commands = Commands
config-model = Model
config-mode = Mode

## Usage

usage = Token usage
usage-input = { $count } tokens in
usage-output = { $count } out
usage-context = Context { $percent }%
usage-context-tokens = { $used } of { $size } context tokens used
