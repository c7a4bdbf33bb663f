// Data files as old and new versions of R write them, and as people edit them.
#include "host/io/data/r_dump.hpp"

#include <gmock/gmock.h>

#include <limits>

#include "tests/reading/refusal.hpp"

namespace manychain::test::r_dump {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;
using testing::StartsWith;

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
constexpr double kInf = std::numeric_limits<double>::infinity();

constexpr std::string_view kSample = R"R(# Pond survey
"ponds" <-
3L
`depth` <- c(north = 1.5, south = NA, `far east` = -2e-01); day = 3:1
counts <-
structure(c(4L, 0L, 7L, 1L, NA, 2L), dim = 3:2, dimnames = list(
    NULL, c("newt (adult)", "frog, \"any\" # age")))
)R";

data::Arrays read(std::string_view text, const std::string& name = "d.R") {
  std::vector<std::string> notes;
  return data::read_r_dump(text::make_source(name, std::string(text)), ArrayOrder::kAuto, {.names = {"x"}}, notes);
}

std::string error_in(std::string_view text) {
  return refusal([&] {
    for (const auto& [name, array] : read(text)) array.raise_fault();
  });
}

void expect_array(const std::string& value, const data::Extents& extents, const std::vector<double>& values) {
  SCOPED_TRACE(value);
  const data::Array array = read("x <- " + value).at("x");
  EXPECT_TRUE(array.numeric);
  EXPECT_EQ(array.extents, extents);
  EXPECT_THAT(array.values, testing::Pointwise(testing::NanSensitiveDoubleEq(), values));
}

TEST(RDump, ReadsEveryFormOfAssignment) {
  const data::Arrays arrays = read(kSample);
  EXPECT_THAT(arrays, ElementsAre(Key("counts"), Key("day"), Key("depth"), Key("ponds")));
  EXPECT_THAT(arrays.at("depth").values, ElementsAre(1.5, testing::IsNan(), -0.2));
  EXPECT_THAT(arrays.at("counts").extents, ElementsAre(3, 2));
  EXPECT_EQ(arrays.at("counts").origin.place(), "d.R:5");
  EXPECT_THAT(read(" # nothing\n;"), testing::IsEmpty());
}

TEST(RDump, ALaterAssignmentReplacesAnEarlierOne) {
  EXPECT_THAT(read("x <- 1:3 'x' <- 7").at("x").values, ElementsAre(7));
}

TEST(RDump, ReadsAFileFromWindows) {
  const data::Arrays arrays = read("\xEF\xBB\xBFN <-\r\n2\r\n# größe\r\ny <- c(1,\r\n2)\r\n");
  EXPECT_THAT(arrays.at("N").values, ElementsAre(2));
  EXPECT_THAT(arrays.at("y").values, ElementsAre(1, 2));
  EXPECT_EQ(arrays.at("y").origin.place(), "d.R:4");
}

TEST(RDump, ReadsNumbers) {
  expect_array("-2.5", {1}, {-2.5});
  expect_array("c(3L, +.5, 1e3, 2.5E-02, 0.10000000000000001)", {5}, {3, 0.5, 1000, 0.025, 0.1});
  expect_array("c(TRUE, FALSE, T, F, Inf, -Inf)", {6}, {1, 0, 1, 0, kInf, -kInf});
  expect_array("c(NA, NA_real_, NA_integer_, NaN, -NaN)", {5}, std::vector(5, kMissing));
}

TEST(RDump, ReadsSequencesAndConversions) {
  expect_array("-1:2", {4}, {-1, 0, 1, 2});
  expect_array("1L:-1L", {3}, {1, 0, -1});
  expect_array("c(2:2, 0.5:2, c(9), NULL)", {4}, {2, 0.5, 1.5, 9});
  expect_array("c(0.5, as.integer(c(1.9, -1.9, NA)), as.numeric(2.5))", {5}, {0.5, 1, -1, kMissing, 2.5});
  expect_array("numeric(2)", {2}, {0, 0});
  for (const char* empty : {"NULL", "c()", "integer(0)"}) expect_array(empty, {0}, {});
}

TEST(RDump, ReadsArraysInColumnMajorOrder) {
  const std::vector<double> values{1, 2, 3, 4, 5, 6};
  expect_array("structure(c(1, 2, 3, 4, 5, 6), .Dim = c(2L, 3L))", {2, 3}, values);
  expect_array("structure(.Dim = c(1, 3, 2), .Data = 1:6)", {1, 3, 2}, values);
  expect_array("structure(1:6, dim = 3:2)", {3, 2}, values);
  expect_array("structure(1:6, .Dimnames = list(c('a', 'b'), NULL), .Dim = c(rows = 2L, columns = 3L))", {2, 3},
               values);
  expect_array("structure(numeric(0), dim = c(0L, 3L))", {0, 3}, {});
}

TEST(RDump, SkipsOtherAttributes) {
  expect_array("structure(2:1, levels = c('a', NA_character_), class = 'factor')", {2}, {2, 1});
  expect_array("structure(c(5, 6), dim = 2:1, `scaled:center` = 9, tsp = c(1, 2, 1))", {2, 1}, {5, 6});
  expect_array("structure(5:6, call = quote(xtabs(formula = ~a +\n b)), e = <environment>, dim = 1:2)", {1, 2}, {5, 6});
}

TEST(RDump, JoiningDropsDimensions) {
  expect_array("c(structure(1:2, dim = 1:2))", {2}, {1, 2});
  expect_array("c(0, structure(1:2, dim = 1:2))", {3}, {0, 1, 2});
}

TEST(RDump, KeepsTextAndListsAsUnusable) {
  for (const std::string value :
       {"'a'", "c('a', NA)", "character(0)", "list(n = 2, m = structure(1:4, dim = c(2L, 2L)))",
        "structure(list(a = 1:2, b = c('x', 'y')), class = 'data.frame', row.names = c(NA, -2L))"}) {
    const data::Arrays arrays = read("x <- " + value + "\nn <- 4");
    EXPECT_FALSE(arrays.at("x").numeric) << value;
    EXPECT_THAT(arrays.at("n").values, ElementsAre(4)) << value;
  }
}

// As R 4.2 dumps them, with and without their source.
TEST(RDump, GoesOnPastAnyObject) {
  for (const std::string value : {
           "function (x, ...) \n{\n    if (x$a[[1]] > 0) \n        \"}\"\n    else \"a\\\")b\"\n}",
           "function (x) \nn <- x +\n 1",
           "function(x) { # it's raw\n r\"-(a\")b)-\" %o% 1e999 }",
           "\\(x) if (x) 1 else\n -1",
           "y ~ a + b %in% c | \n    d",
           "~.",
           "<environment>",
           "<pointer: 0x55d0c8>",
           "<S4 object of class structure(\"P\", package = \".GlobalEnv\")>",
           "new(\"RC\", .xData = <environment>)",
           "c(1+2i, NA)",
           "1e-3-2i",
           "as.raw(c(0x01, 0xff))",
           "quote(`a b`)",
           "base::quote(f(n = 2))",
           ".Primitive(\"+\")",
           "structure(list(call = quote(lm(formula = mpg ~ wt)), terms = mpg ~ wt), class = \"lm\")",
           "structure(list(1, 2), dim = 1:2)",
           "1:2000000000",
           "c(1, 1e999)",
       }) {
    for (const std::string& text : {"m <- 3\nx <-\n" + value + "\nn <- 4", "list(m = 3, x = " + value + ", n = 4)"}) {
      SCOPED_TRACE(text);
      const data::Arrays arrays = read(text);
      ASSERT_THAT(arrays, ElementsAre(Key("m"), Key("n"), Key("x")));
      EXPECT_FALSE(arrays.at("x").numeric);
      EXPECT_THAT(arrays.at("n").values, ElementsAre(4));
    }
  }
  EXPECT_THAT(read("list(x = 1:2, 3, y ~ a, n = 4)"), ElementsAre(Key("n"), Key("x")));
}

TEST(RDump, NeverSkipsAnAssignmentAlongWithAValue) {
  for (const char* text : {"a <- 1 +\nx <- 2", "a <- x <- 2", "a <- f(1\nx <- 2", "a <- f(1) x <- 2",
                           "list(a = b x = 2)", "list(a = 1, x <- 2)", "x <- 1:2\nx[1] <- NA"}) {
    EXPECT_THAT(refusal([&] { return read(text); }), StartsWith("d.R:")) << text;
  }
  EXPECT_THAT(error_in("list(x = 1, 2, 3)"), HasSubstr("may belong to `x`"));
}

TEST(RDump, ReadsDataFramesAsMatrices) {
  const std::string columns =
      "structure(list(a = c(0.5, 2), f = structure(2:1, levels = c('u', 'v'), class = 'factor'), l = c(TRUE, NA), "
      "m = structure(1:4, dim = c(2L, 2L))), row.names = c(NA, -2L), class = ";
  for (const char* kind : {"'data.frame')", "c('tbl_df', 'tbl', 'data.frame'))",
                           "c('data.table', 'data.frame'), .internal.selfref = <pointer: 0x1>)"}) {
    for (const char* rest : {"", "\nn <- 2"})
      expect_array(columns + kind + rest, {2, 5}, {0.5, 2, 2, 1, 1, kMissing, 1, 2, 3, 4});
  }
  EXPECT_THAT(read("d <- " + columns + "'data.frame')"), ElementsAre(Key("a"), Key("f"), Key("l"), Key("m")));
  EXPECT_THAT(error_in("x <- structure(list(a = 1, b = 'u'), class = 'data.frame')"),
              StartsWith("d.R:1:32: error: this column of the data frame `x` is not numbers"));
}

TEST(RDump, ReadsInteger64OrSaysWhatRLost) {
  expect_array("structure(c(0, -0, 2.4703282292062327e-323, 4.4501477170144028e-308), class = 'integer64')", {4},
               {0, kMissing, 5, 0x1p53});
  expect_array("structure(c(0x0p+0, -0x0p+0, 0x0.0000000000005p-1022), class = 'integer64')", {3}, {0, kMissing, 5});
  expect_array("structure(list(a = structure(2.47032822920623e-323, class = 'integer64')), class = 'data.frame')",
               {1, 1}, {5});
  EXPECT_THAT(error_in("x <- structure(c(NaN, 0), class = 'integer64')"), HasSubstr("its negative values as NaN"));
  EXPECT_THAT(error_in("list(x = structure(c(0, 2.47032822920623e-323), class = 'integer64'))"),
              HasSubstr("its NA and its 0 alike"));
}

TEST(RDump, TakesNamesInAnyEncodingButNoCurlyQuotes) {
  expect_array("c(Zürich = 1, Gen\xE8ve = 2, 東京 = 3)\ngröße <- 2", {3}, {1, 2, 3});
  EXPECT_THAT(read("x\u00A0<- 1"), ElementsAre(Key("x")));
  EXPECT_THAT(error_in("\u201Cx\u201D <- 1"), HasSubstr("unexpected character"));
}

// R would read these as the variable, so taking them for TRUE and FALSE would change the data unseen.
TEST(RDump, RefusesTAndFOnceTheyAreVariables) {
  EXPECT_THAT(error_in("T <- 5\ntime <- 1:T"),
              StartsWith("d.R:2:11: error: expected a number in `time`, but found `T`"));
  EXPECT_THAT(error_in("F <- 2; x <- c(F)"), HasSubstr("help: the file is read, not run"));
}

TEST(RDump, MessagesNameThePlaceAndTheVariable) {
  const std::vector<std::pair<std::string, std::string>> table{
      {"library(x)", "1:1: error: expected an assignment such as `N <- 10`, but found `library`"},
      {"x <- 2 * 3", "1:8: error: expected the end of the line in `x`, but found `*`"},
      {"x y\n1 2", "1:3: error: expected `<-` after the name `x`, but found `y`"},
      {"N <- 2\ny <- c(1, N)", "2:11: error: expected a number in `y`, but found `N`"},
      {"y <- c(1 2)", "1:10: error: expected `,` or `)` in `y`, but found `2`"},
      {"y <- c(1, , 2)", "1:11: error: expected a number in `y`, but found `,`"},
      {"y <- rep(0, 3)", "1:6: error: a data file cannot call `rep`"},
      {"m <- structure(1:5, dim = 2:3)", "1:6: error: `m` has 5 values, but its dimensions make it a 2 by 3 array"},
      {"m <- structure(1:6, dim = c(-2, -3))", "1:6: error: `m` has the invalid dimension -2"},
      {"m <- structure(1:3, dim = c(1.5, 2))", "1:6: error: `m` has the invalid dimension 1.5"},
      {"m <- structure(1:6, c(2, 3))", "1:21: error: expected a named attribute such as `dim =` in `m`"},
      {"x <- 1:NA", "1:6: error: `x` has an invalid length"},
      {"x <- numeric(-1)", "1:6: error: `x` has an invalid length"},
  };
  for (const auto& [text, message] : table) EXPECT_THAT(error_in(text), StartsWith("d.R:" + message));
}

TEST(RDump, RefusesWhatWouldExhaustMemoryOrTheStack) {
  for (const std::string value : {"1:1e12", "1:Inf", "numeric(1e300)", "c(1, 1:50000000)"}) {
    EXPECT_THAT(error_in("x <- " + value), HasSubstr("more than 50000000 elements")) << value;
  }
  EXPECT_THAT(error_in("x <- structure(1, dim = c(65536, 65536, 65536, 65536))"), HasSubstr("has 1 value, but"));
  EXPECT_THAT(error_in("x <- " + repeat("c(", 200'000)), HasSubstr("nested more than 400 deep"));
}

TEST(RDump, RefusesAFileCutInsideAValue) {
  for (std::size_t length = kSample.find("counts") + 1; length <= kSample.rfind(')'); ++length) {
    EXPECT_THAT(error_in(kSample.substr(0, length)), StartsWith("d.R:")) << kSample.substr(0, length);
  }
  EXPECT_THAT(error_in("y <- c(1, 2\n"), HasSubstr("help: the file seems to be cut short"));
  EXPECT_THAT(error_in("y <- c(1, 2,\n"), HasSubstr("help: the file seems to be cut short"));
}

TEST(RDump, DamagedFilesAreReadWholeOrRefusedWithAPlace) {
  std::mt19937 engine(1);
  for (int i = 0; i < 10'000; ++i) {
    const std::string text = damaged(std::string(kSample), engine);
    const std::string message = refusal([&] {
      for (const auto& [name, array] : read(text)) {
        EXPECT_TRUE(!array.numeric || data::element_count(array.extents) == array.values.size()) << text;
      }
    });
    ASSERT_THAT(message, testing::AnyOf(kAccepted, StartsWith("d.R:"))) << text;
  }
}

TEST(Arrays, ANameInTwoFilesIsRefusedWhereItIsUsed) {
  data::Arrays arrays = read("a <- 1\nb <- 2", "first.R");
  data::merge(arrays, read("c <- 3", "second.R"));
  data::merge(arrays, read("b <- 2", "third.R"));
  EXPECT_THAT(arrays, ElementsAre(Key("a"), Key("b"), Key("c")));
  EXPECT_THAT(refusal([&] { arrays.at("b").raise_fault(); }),
              testing::AllOf(StartsWith("third.R:1:1: error: `b` is given twice"), HasSubstr("also set at first.R:2")));
}

TEST(Arrays, DescribesShapes) {
  EXPECT_EQ(data::describe({1}), "a scalar");
  EXPECT_EQ(data::describe({5}), "a vector of 5");
  EXPECT_EQ(data::describe({3, 1, 2}), "a 3 by 1 by 2 array");
}

}  // namespace
}  // namespace manychain::test::r_dump
