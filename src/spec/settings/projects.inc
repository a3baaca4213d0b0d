// Namespaces for teams, and the rules that hold in them.
