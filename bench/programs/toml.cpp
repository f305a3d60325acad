// Parses a configuration file with toml++, and writes it as TOML and as YAML.
#include <iostream>
#include <sstream>
#include <toml++/toml.h>

int main() {
  std::ostringstream text;
  for (int i = 0; i < 600; i++)
    text << "[[server." << char('a' + i % 26) << "]]\nname = \"n\\u00e9ud " << i << "\" # why\nports = [" << i << ", 0x"
         << i << "]\nload = " << i << ".25\nsince = 2020-02-" << 10 + i % 18 << "T07:32:00Z\nowner = { id = " << i
         << ", path = 'C:\\users', active = true }\n";
  size_t size = 0;
  for (int round = 0; round < 8; round++) {
    toml::table table = toml::parse(text.str());
    std::ostringstream out;
    out << table << toml::yaml_formatter{table};
    size += out.str().size() + table.at_path("server.c[2].owner.id").value_or(0);
  }
  std::cout << size << '\n';
}
