// A small spreadsheet: formulas are parsed into trees and evaluated on demand, and faults travel as exceptions.
#include <algorithm>
#include <cctype>
#include <charconv>
#include <functional>
#include <iomanip>
#include <iostream>
#include <map>
#include <memory>
#include <numeric>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

namespace {

struct FormulaError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Cell {
  char column;
  int row;

  auto operator<=>(const Cell &) const = default;
  std::string name() const { return column + std::to_string(row); }
};

struct Formula;
using FormulaPtr = std::unique_ptr<Formula>;

struct Arithmetic {
  char symbol;
  FormulaPtr left, right;
};

struct Aggregate {
  std::string function;
  Cell first, last;
};

struct Formula {
  std::variant<double, Cell, Arithmetic, Aggregate> node;
};

template <typename... Cases> struct Overloaded : Cases... {
  using Cases::operator()...;
};

class Parser {
public:
  static FormulaPtr parse(std::string_view text) {
    Parser parser(text);
    FormulaPtr formula = parser.sum();
    if (parser.peek() != '\0')
      throw FormulaError("unexpected '" + std::string(parser.rest) + "'");
    return formula;
  }

private:
  explicit Parser(std::string_view text) : rest(text) {}

  template <typename Node> static FormulaPtr make(Node node) {
    return std::make_unique<Formula>(Formula{std::move(node)});
  }

  char peek() {
    while (rest.starts_with(' '))
      rest.remove_prefix(1);
    return rest.empty() ? '\0' : rest.front();
  }

  char take() {
    char next = peek();
    rest.remove_prefix(rest.empty() ? 0 : 1);
    return next;
  }

  void expect(char wanted) {
    if (take() != wanted)
      throw FormulaError(std::string("expected '") + wanted + "'");
  }

  template <typename Number> Number number() {
    Number value{};
    auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
    if (error != std::errc())
      throw FormulaError("expected a number");
    rest.remove_prefix(end - rest.data());
    return value;
  }

  template <typename Operand> FormulaPtr chain(std::string_view symbols, Operand operand) {
    FormulaPtr left = std::invoke(operand, this);
    while (symbols.find(peek()) != std::string_view::npos) {
      char symbol = take();
      left = make(Arithmetic{symbol, std::move(left), std::invoke(operand, this)});
    }
    return left;
  }

  FormulaPtr sum() { return chain("+-", &Parser::product); }
  FormulaPtr product() { return chain("*/", &Parser::atom); }
  Cell cell() { return {take(), number<int>()}; }

  FormulaPtr atom() {
    if (peek() == '(') {
      take();
      FormulaPtr inner = sum();
      expect(')');
      return inner;
    }
    if (std::isupper(peek()))
      return make(cell());
    if (!std::islower(peek()))
      return make(number<double>());
    std::string function;
    while (std::islower(peek()))
      function += take();
    expect('(');
    Cell first = cell();
    expect(':');
    Cell last = cell();
    expect(')');
    return make(Aggregate{std::move(function), first, last});
  }

  std::string_view rest;
};

class Sheet {
public:
  void set(Cell cell, std::string_view text) {
    formulas[cell] = Parser::parse(text);
    values.clear();
  }

  double value(Cell cell) {
    if (auto known = values.find(cell); known != values.end())
      return known->second;
    auto formula = formulas.find(cell);
    if (formula == formulas.end())
      throw FormulaError(cell.name() + " is empty");
    Visit visit(pending, cell);
    return values[cell] = evaluate(*formula->second);
  }

private:
  /// Marks a cell while its value is being computed.
  class Visit {
  public:
    Visit(std::set<Cell> &pending, Cell cell) : pending(pending), cell(cell) {
      if (!pending.insert(cell).second)
        throw FormulaError(cell.name() + " depends on itself");
    }
    ~Visit() { pending.erase(cell); }

  private:
    std::set<Cell> &pending;
    Cell cell;
  };

  double evaluate(const Formula &formula) {
    return std::visit(Overloaded{[](double number) { return number; }, [&](Cell cell) { return value(cell); },
                                 [&](const auto &compound) { return compute(compound); }},
                      formula.node);
  }

  double compute(const Arithmetic &arithmetic) {
    double left = evaluate(*arithmetic.left), right = evaluate(*arithmetic.right);
    switch (arithmetic.symbol) {
    case '+':
      return left + right;
    case '-':
      return left - right;
    case '*':
      return left * right;
    default:
      if (right == 0)
        throw FormulaError("division by zero");
      return left / right;
    }
  }

  double compute(const Aggregate &aggregate) {
    using Numbers = std::vector<double>;
    static const std::unordered_map<std::string, std::function<double(Numbers &)>> functions = {
        {"sum", [](Numbers &numbers) { return std::accumulate(numbers.begin(), numbers.end(), 0.0); }},
        {"max", [](Numbers &numbers) { return std::ranges::max(numbers); }},
        {"median", [](Numbers &numbers) {
           std::ranges::sort(numbers);
           return numbers[numbers.size() / 2];
         }}};
    auto function = functions.find(aggregate.function);
    if (function == functions.end())
      throw FormulaError("unknown function '" + aggregate.function + "'");
    Numbers numbers;
    for (char column = aggregate.first.column; column <= aggregate.last.column; ++column)
      for (int row = aggregate.first.row; row <= aggregate.last.row; ++row)
        numbers.push_back(value({column, row}));
    if (numbers.empty())
      throw FormulaError("the range is empty");
    return function->second(numbers);
  }

  std::map<Cell, FormulaPtr> formulas;
  std::map<Cell, double> values;
  std::set<Cell> pending;
};

/// A loan of 250,000 over 30 years: A is each month's balance, B its interest and C its repayment.
Sheet loan() {
  Sheet sheet;
  sheet.set({'R', 1}, "0.045 / 12");
  sheet.set({'A', 1}, "250000");
  for (int month = 1; month <= 360; ++month) {
    sheet.set({'B', month}, Cell{'A', month}.name() + " * R1");
    sheet.set({'C', month}, "1266.71 - " + Cell{'B', month}.name());
    sheet.set({'A', month + 1}, Cell{'A', month}.name() + " - " + Cell{'C', month}.name());
  }
  return sheet;
}

} // namespace

int main() try {
  Sheet sheet = loan();
  std::cout << std::fixed << std::setprecision(2);
  for (std::string_view formula : {"sum(B1:B360)", "median(C1:C360)", "100 * max(B1:B360) / (B1 + C1)", "A361",
                                   "A1 / (R1 - R1)", "Z1 + 1", "mean(A1:A9)", "2 * (A1", "Q7"}) {
    std::cout << std::left << std::setw(32) << formula;
    try {
      sheet.set({'Z', 1}, formula);
      std::cout << sheet.value({'Z', 1}) << '\n';
    } catch (const FormulaError &error) {
      std::cout << "error: " << error.what() << '\n';
    }
  }
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
