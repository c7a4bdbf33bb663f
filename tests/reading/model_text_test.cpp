// From the text of a model to its syntax tree: sources, tokens, the grammar and the messages.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

#include "host/compiler/bugs/parser.hpp"
#include "host/text/lexer.hpp"
#include "tests/reading/refusal.hpp"

namespace manychain::test::model_text {
namespace {

using bugs::Expression;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using Table = std::vector<std::pair<std::string, std::string>>;

bugs::Program parse(const std::string& text) { return bugs::parse_model(text::make_source("m.bug", text)); }

std::string error_in(const std::string& text) {
  return refusal([&] { return parse(text); });
}

/// Every call in prefix form, as in `+(a, *(b, c))`.
std::string show(const Expression& e) {
  if (e.kind == Expression::Kind::kEmpty) return "_";
  if (e.kind == Expression::Kind::kNumber) return fmt::format("{}", e.number);
  std::vector<std::string> arguments;
  arguments.reserve(e.arguments.size());
  for (const Expression& argument : e.arguments) arguments.push_back(show(argument));
  const std::string list = fmt::format("{}", fmt::join(arguments, ", "));
  if (e.kind == Expression::Kind::kVariable)
    return list.empty() ? std::string(e.name) : fmt::format("{}[{}]", e.name, list);
  return fmt::format("{}({})", e.name == Expression::kNegate ? "neg" : e.name, list);
}

std::string show(const std::vector<bugs::Statement>& statements) {
  std::vector<std::string> lines;
  for (const auto& [relation, loop] : statements) {
    if (loop) lines.push_back(fmt::format("for {} in {} {{{}}}", loop->counter, show(loop->range), show(loop->body)));
    if (!relation) continue;
    lines.push_back(show(relation->target) + (relation->stochastic ? " ~ " : " <- ") + show(relation->value));
    const std::string bounds = show(relation->lower) + ", " + show(relation->upper);
    if (bounds != "_, _")
      lines.back() += (relation->bounds == bugs::Relation::Bounds::kInterval ? " I(" : " T(") + bounds + ")";
  }
  return fmt::format("{}", fmt::join(lines, "; "));
}

std::string statements_of(const std::string& body) { return show(parse("model {" + body + "}").model_block); }

std::vector<std::string> tokens_of(const std::string& text) {
  const text::SourcePtr source = text::make_source("m.bug", text);
  std::vector<std::string> tokens;
  for (text::Lexer lexer(*source); lexer.peek().kind != text::TokenKind::kEnd;)
    tokens.emplace_back(lexer.take().text());
  return tokens;
}

TEST(Source, DropsTheByteOrderMarkAndUnifiesLineEnds) {
  EXPECT_EQ(text::make_source("", "\xEF\xBB\xBFx\r\ny\rz\n\r\r\n\r")->text, "x\ny\nz\n\n\n\n");
  EXPECT_EQ(text::make_source("", "")->text, "");
}

TEST(Source, ReadsAFileOrSaysWhyNot) {
  const std::string path = fmt::format("{}manychain-source-{}.bug", testing::TempDir(), std::random_device()());
  const auto read = [&] { return text::read_source(path); };
  std::ofstream(path, std::ios::binary) << repeat("line\r\n", 30'000);
  EXPECT_EQ(read()->text, repeat("line\n", 30'000));
  std::filesystem::resize_file(path, text::kMaxFileBytes + 1);  // a hole, which takes no space
  EXPECT_THAT(refusal(read), HasSubstr("larger than the limit of 1024 MiB"));
  std::filesystem::remove(path);
  EXPECT_EQ(refusal(read), path + ": error: cannot read the file: No such file or directory");
  EXPECT_THAT(refusal([] { return text::read_source(testing::TempDir()); }), HasSubstr("Is a directory"));
}

TEST(Wording, SuggestsOnlyNearNames) {
  EXPECT_EQ(text::did_you_mean("dnrom", {"dbin", "dnorm", "dgamma"}), "did you mean `dnorm`?");
  EXPECT_EQ(text::did_you_mean("n", {"y", "N"}), "did you mean `N`?");
  EXPECT_EQ(text::did_you_mean("x", {"x", "y", "sigma"}), "");
}

TEST(Wording, CountsAndLists) {
  EXPECT_EQ(text::counted(1, "value"), "1 value");
  EXPECT_EQ(text::counted(0, "value"), "0 values");
  EXPECT_EQ(text::counted(2, "index", "indices"), "2 indices");
  EXPECT_EQ(text::listed({"a", "b"}), "a, b");
  EXPECT_EQ(text::listed({"a", "b", "c", "d", "e", "f", "g", "h"}), "a, b, c, d, e, f and 2 more");
}

TEST(Lexer, TakesTheLongestToken) {
  EXPECT_THAT(tokens_of("tau.y_2 .Dim x1e3"), ElementsAre("tau.y_2", ".Dim", "x1e3"));
  EXPECT_THAT(tokens_of("a<-1 a< -1"), ElementsAre("a", "<-", "1", "a", "<", "-", "1"));
  EXPECT_THAT(tokens_of("<=>===!=&&||***%*%"), ElementsAre("<=", ">=", "==", "!=", "&&", "||", "**", "*", "%*%"));
  EXPECT_THAT(tokens_of("1:2L 3e 4Lx"), ElementsAre("1", ":", "2L", "3", "e", "4", "Lx"));
  EXPECT_THAT(tokens_of(R"("a # \" b" 'c' `d e` "")"), ElementsAre(R"(a # \" b)", "c", "d e", ""));
}

TEST(Lexer, ReadsEveryFormOfNumber) {
  const std::vector<std::pair<std::string, double>> numbers{
      {"1", 1},         {"2.", 2},      {".5", 0.5},     {"007", 7},   {"1e3", 1e3},
      {"1.0E-3", 1e-3}, {"2.e+2", 200}, {"1e+05L", 1e5}, {"0.1", 0.1}, {"4.9406564584124654e-324", 0x1p-1074}};
  for (const auto& [spelling, number] : numbers) {
    const text::SourcePtr source = text::make_source("", spelling);
    text::Lexer lexer(*source);
    EXPECT_EQ(lexer.take().number, number) << spelling;
    EXPECT_EQ(lexer.peek().kind, text::TokenKind::kEnd) << spelling;
  }
}

TEST(Lexer, SkipsCommentsAndBlanks) {
  EXPECT_THAT(tokens_of("a # σ /* '\n b /* # \n /* */ c\t\f\xC2\xA0/**/d # no newline"),
              ElementsAre("a", "b", "c", "d"));
}

TEST(Parser, FollowsThePrecedenceTable) {
  const Table table{
      {"a || b && c || d", "||(||(a, &&(b, c)), d)"},
      {"a && b && c == d", "&&(&&(a, b), ==(c, d))"},
      {"!a == b && c", "&&(!(==(a, b)), c)"},
      {"a + b >= c - d", ">=(+(a, b), -(c, d))"},
      {"(a < b) != (c <= d)", "!=(<(a, b), <=(c, d))"},
      {"a - b + c * d", "+(-(a, b), *(c, d))"},
      {"a / b * c %*% d %*% e", "*(/(a, b), %*%(%*%(c, d), e))"},
      {"a %*% b:c", "%*%(a, :(b, c))"},
      {"1:n-1", "-(:(1, n), 1)"},
      {"2*1:3", "*(2, :(1, 3))"},
      {"-1:2", ":(neg(1), 2)"},
      {"-a * b", "*(neg(a), b)"},
      {"a - -b > c", ">(-(a, neg(b)), c)"},
      {"-2^2", "neg(pow(2, 2))"},
      {"2^3**2", "pow(2, pow(3, 2))"},
      {"2^-1 * 3", "*(pow(2, neg(1)), 3)"},
      {"(a + b) * c", "*(+(a, b), c)"},
  };
  for (const auto& [text, tree] : table) EXPECT_EQ(statements_of("y <- " + text), "y <- " + tree) << text;
}

TEST(Parser, ReadsEveryFormOfStatement) {
  const Table table{
      {"a <- 1 b = 2; c <- 3;;", "a <- 1; b <- 2; c <- 3"},
      {"x[] <- M[, g[i], 1:2, ]", "x[_] <- M[_, g[i], :(1, 2), _]"},
      {"log(a) <- 1 logit(b[i]) = 2", "a <- exp(1); b[i] <- ilogit(2)"},
      {"probit(a) <- 1 cloglog(b) <- 2", "a <- phi(1); b <- icloglog(2)"},
      {"y ~ dnorm(0, 1) T(0, )", "y ~ dnorm(0, 1) T(0, _)"},
      {"y ~ dnorm(0, 1)\n I(, u[i])", "y ~ dnorm(0, 1) I(_, u[i])"},
      {"y ~ dexp(1) T <- 2 I[1] <- 3", "y ~ dexp(1); T <- 2; I[1] <- 3"},
      {"for <- mean + c(t) mean <- for", "for <- +(mean, c(t)); mean <- for"},
      {"for\n(i in 1:N) { for (j in v) { x[i, j] <- 0 } }; for (k in 3) {}",
       "for i in :(1, N) {for j in v {x[i, j] <- 0}}; for k in 3 {}"},
      {"a <- b\n + c", "a <- +(b, c)"},
  };
  for (const auto& [text, tree] : table) EXPECT_EQ(statements_of(text), tree) << text;
}

TEST(Parser, ReadsDeclarationsAndTheDataBlock) {
  const bugs::Program program = parse("var a, B[N, 2]; data { n <- 2 } model { a ~ dpois(n) } # end");
  ASSERT_EQ(program.declarations.size(), 2);
  EXPECT_EQ(show(program.declarations[1]), "B[N, 2]");
  EXPECT_EQ(show(program.data_block), "n <- 2");
  EXPECT_EQ(show(program.model_block), "a ~ dpois(n)");
}

TEST(Parser, SpansCoverWhatWasWritten) {
  const bugs::Program program = parse("model {\r\n\r\n  y[i] ~ dnorm((a + b) * -c, f(1)) T(0,);\r\n}");
  const bugs::Relation relation = program.model_block.at(0).relation.value_or(bugs::Relation{});
  EXPECT_EQ(relation.span.text(), "y[i] ~ dnorm((a + b) * -c, f(1)) T(0,)");
  EXPECT_EQ(relation.span.place(), "m.bug:3");
  EXPECT_EQ(relation.target.span.text(), "y[i]");
  EXPECT_EQ(relation.value.arguments.at(0).span.text(), "(a + b) * -c");
  EXPECT_EQ(relation.value.arguments.at(1).span.text(), "f(1)");
}

TEST(Parser, ReadsAListOfVariables) {
  const text::Source list{"--monitor", "a,Y[1,2:3], b"};
  const std::vector<Expression> variables = bugs::parse_variables(list);
  ASSERT_EQ(variables.size(), 3);
  EXPECT_EQ(show(variables[1]), "Y[1, :(2, 3)]");
  EXPECT_THAT(refusal([] {
                return bugs::parse_variables({"--monitor", "a b"});
              }),
              StartsWith("--monitor:1:3: error: expected `,`, but found `b`"));
}

TEST(Messages, QuoteTheLineAndCountColumnsInCharacters) {
  EXPECT_EQ(error_in("model {\n\t/* σ² */ sqrt(y) <- 1\n}"),
            "m.bug:2:11: error: `sqrt` cannot begin a relation\n"
            "    2 |  /* σ² */ sqrt(y) <- 1\n"
            "      |           ^~~~\n"
            "help: the link functions are log, logit, probit and cloglog");
}

TEST(Messages, ShowWholeCharactersFromAWindowOfALongLine) {
  for (const std::string pad : {"", " ", "  "}) {
    const std::string comment = "/*" + repeat("€", 5000) + "*/";
    const std::string message = error_in(fmt::format("{0}{1}?{1}{0}", comment, pad));
    EXPECT_LT(message.size(), 400);
    EXPECT_THAT(message, HasSubstr(" | €"));
    EXPECT_THAT(message, HasSubstr("€\n"));
  }
}

TEST(Messages, NameThePlaceAndTheFault) {
  const Table table{
      {"", "1:1: error: expected `model` to begin the model, but found the end of the file"},
      {"model {\n for (i in 1:2) {\n a <- 1 }\n\n", "3:10: error: expected `}`, but found the end of the file"},
      {"model { a <- 1 } }", "1:18: error: expected nothing after the model's closing `}`"},
      {"model { a + 1 }", "1:11: error: expected `~` or `<-`, but found `+`"},
      {"model { a ~ 3 }", "1:13: error: expected a distribution"},
      {"model { a ~ dexp }", "1:18: error: expected `(` after `dexp`"},
      {"model { a ~ dexp(1) T(0) }", "1:24: error: expected `,` between the bounds"},
      {"model { a <- f(1, ) }", "1:19: error: expected an expression"},
      {"model { a <- (1 }", "1:17: error: expected `)` to close the bracket"},
      {"model { a <- x[1 }", "1:18: error: expected `,` or `]`"},
      {"model { a <- f\n(1) }", "2:1: error: expected a variable, but found `(`"},
      {"model { a <- \"b\" }", "1:14: error: expected an expression, but found quoted text"},
      {"model { a <- b < c + 1 <= d }", "1:24: error: `<=` cannot follow `<`"},
      {"model { a <- 1:2:3 }", "1:17: error: `:` cannot follow `:`"},
      {"data { a <- 1 model { }", "1:15: error: expected a variable, but found `model`"},
      {"model { .a <- 1 }", "1:9: error: expected a variable"},
      {"model { for (i = 1:2) {} }", "1:16: error: expected `in` after the loop's counter"},
      {"model { a <- 1e999 }", "1:14: error: `1e999` is outside the range of a double"},
      {"model { a <- 1 – 2 }", "1:16: error: unexpected character (byte 0xE2)"},
      {std::string("model {\0}", 9), " error: the file has NUL bytes"},
      {"model { /*/ }", "1:9: error: this comment is never closed"},
      {"model { a <- b' }", "1:15: error: this quotation mark is never closed"},
  };
  for (const auto& [text, message] : table) EXPECT_THAT(error_in(text), StartsWith("m.bug:" + message));
}

TEST(Messages, SayWhatToDo) {
  EXPECT_THAT(error_in("model { exp(a) <- 1 }"), HasSubstr("help: the link functions are log, logit"));
  EXPECT_THAT(error_in("\nmodel {\n"), HasSubstr("note: the `{` on line 2 is still open"));
}

// At these depths a parser without the limit would overflow its stack.
TEST(Limits, DeepNestingIsRefused) {
  for (const char* opening : {"(", "-", "!", "f(", "x[", "2^"}) {
    EXPECT_THAT(error_in("model { a <- " + repeat(opening, 200'000)), HasSubstr("nested more than 400 deep"))
        << opening;
  }
  EXPECT_THAT(error_in("model {" + repeat("for (i in 1) {", 200'000)), HasSubstr("nested more than 400 deep"));
  EXPECT_THAT(error_in("model { a <- 1" + repeat(" + 1", 200'000) + "}"), HasSubstr("more than 400 operations deep"));
}

TEST(Limits, LongAndModeratelyDeepModelsAreRead) {
  EXPECT_EQ(statements_of("a <- " + repeat("(", 390) + "1" + repeat(")", 390)), "a <- 1");
  EXPECT_EQ(error_in("model { a <- 1" + repeat(" + 1", 390) + "}"), kAccepted);
  EXPECT_EQ(parse("model {" + repeat("a <- -(1)\n", 10'000) + "}").model_block.size(), 10'000);
}

TEST(Limits, DamagedModelsAreReadOrRefusedWithAPlace) {
  const std::string model = R"(var w[K, 2]; data { K <- length(v[]) }
    model {  # ±1
      for (i in 1:K) { logit(p[i]) <- -w[i, ] %*% b^2.5e-1 * (v[i] >= .5 || !z); /* bounded */
        y[i] ~ dbin(p[i], n) T(1, ) }
    })";
  ASSERT_EQ(error_in(model), kAccepted);
  std::mt19937 engine(1);
  for (int i = 0; i < 10'000; ++i) {
    const std::string text = damaged(model, engine);
    ASSERT_THAT(error_in(text), testing::AnyOf(kAccepted, StartsWith("m.bug:"))) << text;
  }
}

TEST(Spans, KnowTheirLineAnywhereInALongText) {
  std::string lines;
  for (int line = 0; line < 500; ++line) lines += "1234567\n";
  const text::SourcePtr source = text::make_source("long", lines);
  for (std::size_t offset = 0; offset <= lines.size(); ++offset)
    ASSERT_EQ((text::Span{source.get(), offset}.line()), 1 + offset / 8) << offset;
}

}  // namespace
}  // namespace manychain::test::model_text
