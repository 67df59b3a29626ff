// Thrown to leave a question to the command. `narness warm status` shows its message.
class Declined extends Error {}

module.exports = { Declined };
