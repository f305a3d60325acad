#include "weir/builder/fold/rules.h"

#include "weir/builder/fold/fold.h"

#include <llvm/ADT/StringExtras.h>

namespace weir {

using Kind = RuleTerm::Kind;

static RuleTerm parse(llvm::StringRef &text) {
  text = text.ltrim();
  bool isOperation = text.consume_front("(");
  llvm::StringRef word = text.take_front(text.find_first_of(" )"));
  text = text.drop_front(word.size());
  RuleTerm term;
  if (!isOperation && llvm::isAlpha(word[0]))
    return {.kind = Kind::Letter, .letter = unsigned(word[0] - 'x')};
  if (!isOperation) {
    term.kind = Kind::Number;
    word.getAsDouble(term.number);
    return term;
  }
  term.op =
      Op(llvm::find_if(trait::table, [&](const trait::Row &row) { return word == row.text; }) - trait::table.begin());
  while (!text.consume_front(")"))
    term.operands.push_back(parse(text));
  return term;
}

ArrayRef<Rule> rulesFor(Op op) {
  static const auto byOperation = [] {
    std::array<std::vector<Rule>, trait::table.size()> rules;
    auto add = [&](const char *text, llvm::StringRef result) {
      llvm::StringRef pattern = text;
      Rule rule{text, parse(pattern), parse(result)};
      rules[unsigned(rule.pattern.op)].push_back(rule);
    };
#define WEIR_RULE(pattern, result) add(pattern, result);
#include "weir/builder/fold/rules.def"
    return rules;
  }();
  return byOperation[unsigned(op)];
}

namespace {

class Matcher {
public:
  Matcher(Builder &builder, const Node &node) : builder(builder), draft(builder.draft), node(node) {}

  Folded apply(const Rule &rule, ArrayRef<Value> operands) {
    letters = {};
    needsOneUse = llvm::any_of(rule.result.operands, [](const RuleTerm &each) { return each.kind == Kind::Operation; });
    return matchOperands(rule.pattern, operands, [] { return true; }) ? Folded(build(rule.result)) : std::nullopt;
  }

private:
  /// Whether the rest of the pattern matches too, with the letters as they are now.
  using Rest = llvm::function_ref<bool()>;

  bool matchOperands(const RuleTerm &term, ArrayRef<Value> in, Rest rest) {
    if (in.size() == 1)
      return match(term.operands[0], in[0], rest);
    auto inOrder = [&](Value a, Value b) {
      return match(term.operands[0], a, [&] { return match(term.operands[1], b, rest); });
    };
    return inOrder(in[0], in[1]) || (has(term.op, trait::Commutes) && inOrder(in[1], in[0]));
  }

  bool match(const RuleTerm &term, Value value, Rest rest) {
    if (term.kind == Kind::Operation)
      return draft.is(value, term.op) && (!needsOneUse || builder.hasOneUse(value)) &&
             matchOperands(term, draft.operands(value), rest);
    if (term.kind == Kind::Number)
      return value.isConstant() && isNumber(value, term.number) && rest();
    Value &letter = letters[term.letter];
    if (letter)
      return letter == value && rest();
    letter = value;
    if (rest())
      return true;
    letter = {};
    return false;
  }

  bool isNumber(Value value, double number) const {
    const llvm::Constant *constant = draft.constant(value);
    if (constant && node.type->isVectorTy())
      constant = constant->getSplatValue();
    if (const auto *integer = dyn_cast_if_present<llvm::ConstantInt>(constant))
      return number == 0 ? integer->isZero() : number == 1 ? integer->isOne() : number == -1 && integer->isMinusOne();
    const auto *real = dyn_cast_if_present<llvm::ConstantFP>(constant);
    return real != nullptr && real->isExactlyValue(number);
  }

  Value build(const RuleTerm &term) {
    bool isFloat = node.type->isFPOrFPVectorTy();
    if (term.kind == Kind::Letter)
      return letters[term.letter];
    if (term.kind == Kind::Number)
      return isFloat ? builder.context().constant(llvm::ConstantFP::get(node.type, term.number))
                     : builder.context().integer(node.type, int64_t(term.number));
    SmallVector<Value, 2> operands;
    for (const RuleTerm &operand : term.operands)
      operands.push_back(build(operand));
    return builder.add(
        {.op = term.op, .flags = isFloat ? node.flags : uint8_t(0), .type = node.type, .location = node.location},
        operands);
  }

  Builder &builder;
  const Draft &draft;
  const Node &node;
  std::array<Value, RuleTerm::maxLetters> letters;
  bool needsOneUse = false;
};

} // namespace

Folded foldByTable(Builder &builder, const Node &node, ArrayRef<Value> operands) {
  const Draft &draft = builder.draft;
  auto isComputed = [&](Value value) { return value.isNode() && has(draft[value].op, trait::Binary); };
  // Most sums and masks are of two plain values, and no rule is about those.
  if (node.type->isIntegerTy() && operands[0] != operands[1] && llvm::none_of(operands, isComputed) &&
      node.op != Op::Mul)
    return std::nullopt;
  Matcher matcher(builder, node);
  for (const Rule &rule : rulesFor(node.op))
    if (Folded result = matcher.apply(rule, operands))
      return result;
  return std::nullopt;
}

} // namespace weir
