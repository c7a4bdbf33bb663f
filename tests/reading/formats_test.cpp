// Data in every format, as programs and people save them.
#include "host/io/data/formats.hpp"

#include <gmock/gmock.h>

#include "host/api/compiled.hpp"
#include "tests/reading/refusal.hpp"

namespace manychain::test::formats {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;
using Lines = std::vector<std::string>;
using Numbers = std::vector<double>;

constexpr double kNa = data::kMissing;
constexpr double kInf = std::numeric_limits<double>::infinity();

struct File {
  explicit File(const std::string& content, ArrayOrder order = ArrayOrder::kAuto)
      : arrays(data::read_arrays(text::make_source("f.txt", content), order, {.names = {"x", "y"}}, notes)) {}

  void expect(const std::string& name, const data::Extents& extents, const Numbers& values) const {
    ASSERT_TRUE(arrays.contains(name)) << name << " is not among " << testing::PrintToString(names());
    const data::Array& array = arrays.at(name);
    ASSERT_EQ(refusal([&] { array.raise_fault(); }), kAccepted);
    EXPECT_EQ(array.extents, extents) << name;
    EXPECT_THAT(array.values, testing::Pointwise(testing::NanSensitiveDoubleEq(), values)) << name;
  }

  [[nodiscard]] Lines names() const {
    Lines result;
    for (const auto& entry : arrays) result.push_back(entry.first);
    return result;
  }

  Lines notes;
  data::Arrays arrays;
};

/// The error from reading the file and then using its `y`.
std::string fault_of(const std::string& content) {
  return refusal([&] { File(content).arrays.at("y").raise_fault(); });
}

void expect_faults(const std::vector<std::pair<std::string, std::string>>& faults) {
  for (const auto& [content, message] : faults) EXPECT_THAT(fault_of(content), StartsWith("f.txt:" + message));
}

TEST(Formats, AllGiveTheSameVectors) {
  for (const char* content : {
           "y <- c(3.25, NA, -1200.5); x <- 4:6",
           "# Data\nlist(y = c(3.25, NA, -1.2005E+3), x = c(4, 5, 6),)",
           "data <-\nlist(y = c(3.25, NA, -1200.5), x = 4:6)\n",
           "structure(list(y = c(3.25, NA, -1200.5), x = 4:6), class = \"data.frame\", row.names = c(NA, -3L))",
           R"({"y": [3.25, null, -1200.5], "x": [4, 5, 6], "about": {"y": ["NaN \" NaN", {}]}})",
           R"({"x":[4,5,6],"y":[3.25,NaN,-12005e-1]})",
           R"({"y": [3.25, "NA", -1200.5], "x": [4.0, 5, 6]})",
           "y,x\n3.25,4\nNA,5\n-1200.5,6",
           "y, x\n3.25, 4\n , 5\n-1200.5, 6\n",
           "\"\",\"y\",\"x\"\n\"1\",3.25,4\n\"2\",NA,5\n\"3\",-1200.5,6\n",
           ",x,y\n0,4,3.25\n1,5,\n2,6,-1200.5\n",
           "\"y\" \"x\"\n\"1\" 3.25 4\n\"2\" NA 5\n\"3\" -1200.5 6\n",
           "y\tx\nann\t3.25\t4\nbo b\t\t5\ncy\t-1200.5\t6\n",
           "\xEF\xBB\xBFy,x,\r\n3.25,4,\r\n#N/A,5,\r\n\"-1,200.50\",6,\r\n,,\r\n\r\n",
           "y,x\r3.25,4,\r\r.,5,\r-1200.5,6,\r",
           "sep=;\ny;x\n3,25;4\n;5\n-1.200,5;6\n",
           "y;x\n3,25;4\n;5\n\u22121\u00A0200,5;6\n",
           "y,x\n\"3,25\",4\n\"\",5\n\"-1200,5\",6\n",
           "y x\n3,25 4\nNA 5\n-1200,5 6\n",
           "Field trial\ny\tx\n3.25\t4\nNA\t5\n-1200.5\t6\n",
           "Field trial;\n;\ny;x\n3,25;4\n;5\n-1200,5;6\n",
           "Field trial, second season\n\ny,x\n3.25,4\n,5\n-1200.5,6\n",
           "# saved by a script\n#,y,x\n1,3.25,4\n2,nan,5\n3,-1200.5,6\n",
           "who,y,x\n\"A, \"\"B\"\"\nand C\",3.25,4\na;b 5\" c,,5\n\"a \\\"b, c\\\"\",-1200.5,6\n",
           "y[]\t\tx[]\n3.25\t4\nNA\t\t5\n-1200.5 \t6\nEND\n\n",
           "y[]\tx[]\t#\ttrial\n3.25\t4\t# A, 1998\n#1\t2\t# out\nNA\t5#B\n  # 3 4\n-1200.5\t6\nEND # of it\n# notes\n",
           "y[] x[] # no end\n3.25 4\n# 1 2\n#N/A 5 # B\n-1200.5 6\n",
           R"({"big": 1e999, "y": [3.25, null, -1200.5], "x": [4, 5, 6], "big": 2})",
           "y,x,note\n3.25,4,a;1;2;3\nNA,5,b;1;2;3\n-1200.5,6,c;1;2;3\n",
       }) {
    SCOPED_TRACE(content);
    const File file(content);
    file.expect("y", {3}, {3.25, kNa, -1200.5});
    file.expect("x", {3}, {4, 5, 6});
  }
}

TEST(Formats, AllGiveTheSameArray) {
  for (const char* content : {
           "a <- structure(c(111, 211, 121, 221, 131, 231, 112, 212, 122, 222, 132, 232), dim = c(2L, 3L, 2L))",
           "a <- structure(.Data = c(111, 211, 121, 221, 131, 231, 112, 212, 122, 222, 132, 232), .Dim = c(2, 3, 2))",
           "list(a = structure(c(111, 211, 121, 221, 131, 231, 112, 212, 122, 222, 132, 232), .Dim = c(2, 3, 2)))",
           "list(a=structure(.Data=c(111, 112, 121, 122, 131, 132, 211, 212, 221, 222, 231, 232), .Dim=c(2, 3, 2)))",
           R"({"a": [[[111, 112], [121, 122], [131, 132]], [[211, 212], [221, 222], [231, 232]]]})",
           "a[,1,1] a[,1,2] a[, 2, 1] a[,2,2] a[,3,2] a[,3,1]\n111 112 121 122 132 131\n211 212 221 222 232 231\nEND",
       }) {
    SCOPED_TRACE(content);
    File(content).expect("a", {2, 3, 2}, {111, 211, 121, 221, 131, 231, 112, 212, 122, 222, 132, 232});
  }
}

TEST(Lists, SayWhichOrderWasUsedAndObeyTheOverride) {
  const std::string winbugs = "list(T = 2, m = structure(.Data = c(1, 2, 3, 4), .Dim = c(2, 2)), ok = T)";
  const std::string dput = "list(m = structure(1:4, dim = c(2L, 2L)))";
  EXPECT_THAT(File(winbugs).notes, ElementsAre(HasSubstr("read `m` row by row, as WinBUGS does; --array-order")));
  EXPECT_THAT(File(dput).notes, ElementsAre(HasSubstr("read `m` column by column, as R does; --array-order")));
  EXPECT_THAT(File("list(v = c(1, 2))").notes, IsEmpty());
  File(winbugs, ArrayOrder::kColumn).expect("m", {2, 2}, {1, 2, 3, 4});
  File(dput, ArrayOrder::kRow).expect("m", {2, 2}, {1, 3, 2, 4});

  const File dump("m <- structure(1:4, dim = c(2L, 2L))", ArrayOrder::kRow);
  dump.expect("m", {2, 2}, {1, 2, 3, 4});
  EXPECT_THAT(dump.notes, ElementsAre(HasSubstr("does not apply")));
}

TEST(Lists, NameTheirFaults) {
  expect_faults({
      {"list(y = 1,\n y = 2)", "2:2: error: `y` is given twice"},
      {"list(y = 1)\nlist(y = 2)", "2:6: error: `y` is given twice"},
      {"list(y = c(1, 2, 3), 40, 50)", "1:22: error: this number has no name, and may belong to `y`"},
      {"list(y = 1:3, c(40, 50), n = 2)", "1:15: error: this number has no name"},
      {"list(40, y = 1:3)", "1:6: error: expected a named value"},
      {"list(1, 2)", "1:6: error: expected a named value"},
      {"list(n = 1 y = 2)", "1:12: error: expected `,` or `)` in `n`"},
      {"list(y = c(1, 2)", "1:17: error: expected `,` or `)` in `y`"},
      {"library(rjags)\ny <- 1", "1:1: error: expected an assignment"},
  });
}

TEST(Json, ReadsScalarsEmptyArraysAndSpecialValues) {
  const File file(R"({"n": 7, "none": [], "rows": [[], []], "odd": [Infinity, -Infinity,"-inf", true, 0]})");
  file.expect("n", {1}, {7});
  file.expect("none", {0}, {});
  file.expect("rows", {2, 0}, {});
  file.expect("odd", {5}, {kInf, -kInf, -kInf, 1, 0});
}

TEST(Json, NamesItsFaults) {
  expect_faults({
      {"{\"y\": [1,\n \"two\"]}", "2:2: error: the text `two` in `y` is not a number"},
      {"{\"y\": [[1, 2],\n [3]]}", "2:4: error: `y` is ragged: this array has 1 element"},
      {R"({"y": [1, [2]]})", "1:13: error: `y` is ragged"},
      {R"({"y": [[], 2]})", "1:13: error: `y` is ragged"},
      {R"({"y": {"0": 1}})", "1:7: error: `y` holds an object"},
      {"{\"y\": 1,\n \"y\": 2}", "2:2: error: `y` is given twice"},
      {"{\"y\": [1,\n 2,]}", "2:4: error: invalid JSON at `y`: unexpected ']'"},
      {"{\"y\": [1, 2\n", "1:11: error: invalid JSON at `y`: unexpected end of input"},
      {"// note\n{\"y\": 1}", "1:1: error: invalid JSON"},
      {R"({"y": 1e999})", "1:7: error: `1e999` in `y` is outside the range"},
      {R"([{"y": 1}])", "1:1: error: JSON data must be one object"},
      {"{\"y\": " + repeat("[", 200'000) + repeat("]", 200'000) + "}", "1:406: error: nested more than 400 deep"},
  });
}

TEST(Tables, ReadASingleColumn) {
  for (const char* content :
       {"y\n1.5\nNA\n2\n", "y\n1,5\nNA\n2\n", "y\n1.5\n\"\"\n2\n\n", "y[]\n1.5\nNA\n2\nEND\n",
        "Field trial\ny\n1.5\nNA\n2", "y\r\r\n1.5\r\r\nNA\r\r\n2\r\r\n", "\"y\"\n\"1\",1.5\n\"2\",NA\n\"3\",2\n"}) {
    SCOPED_TRACE(content);
    File(content).expect("y", {3}, {1.5, kNa, 2});
  }
  File("n y\n1 200\n2 300\n").expect("y", {2}, {200, 300});
}

TEST(Tables, TellDecimalsFromThousandsByTheOtherCells) {
  File("y,x\n1.234,1\n").expect("y", {1}, {1.234});
  File("y;x\n1,234;1\n").expect("y", {1}, {1.234});
  File("y;x\n1.234;0,5\n").expect("y", {1}, {1234});
  File("y;x\n1.234;0.5\n").expect("y", {1}, {1.234});
  File("y,x\n\"1,234\",0.5\n").expect("y", {1}, {1234});
  File("y\tx\n1,234\t1\n0,125\tTRUE\n").expect("y", {2}, {1.234, 0.125});
}

TEST(Tables, GiveUnusedColumnsNoSay) {
  File("y;plot\n1,234;1.1\n").expect("y", {1}, {1.234});
  File("y,codes\n1.234,\"1,2\"\n").expect("y", {1}, {1.234});
  for (const char* content : {"y;code\n1.234;0,5\n", "y\tcode\n1,234\t0.5\n"})
    EXPECT_THAT(fault_of(content), HasSubstr("may have either three decimals")) << content;
}

TEST(Tables, KeepAHashThatIsPartOfALabel) {
  for (const char* content :
       {"tag,y,weight [kg]\n#1,1,3\nb,2,4\n#4,5,6\n", "site,y,weight [kg]\nPlot #1,1,3\nPlot #2,2,4\nPlot #3,5,5\n",
        "site,y[]\nPlot #1,1\nPlot #2,2\nPlot #3,5\nEND\n", "colour;y\n#ff0000;1\n#FF0000FF;2\nblue;5\n",
        "colour;y\n#ff0000;1\nred;2\nblue;5\n"}) {
    SCOPED_TRACE(content);
    File(content).expect("y", {3}, {1, 2, 5});
  }
}

TEST(Tables, KeepTheirHeaderAboveARowWithoutNumbers) {
  for (const char* content : {"\"\",\"y\",\"site\"\n\"a\",NA,\"x\"\n\"b\",2,\"x\"\n", ",y,site\na,,x\nb,2,x\n",
                              "y,site\n\nNA,a\n2,b\n", "y,site\n\n,a\n2,b\n", "y site\na NA x\nb 2 x\n"}) {
    SCOPED_TRACE(content);
    File(content).expect("y", {2}, {kNa, 2});
  }
  EXPECT_THAT(fault_of(",y,site\na,<0.5,u\nb,2,u\n"), HasSubstr("`<0.5` in the column `y`"));
}

TEST(Tables, TakeNoRowOfTotalsForAnObservation) {
  for (const char* last :
       {"Total,15", "TOTAL:,15", "Grand Total,16", "Summe,15", "合計,15", "Yhteensä,15", "All,15", ",15", "Mean,5",
        "Average,5.0\nSD,1", "Sum of all sites,15\nSource: survey,", "Total,15\nMean,5"}) {
    EXPECT_THAT(fault_of(std::string("site,y\na,4\nb,5\nc,6\n") + last),
                StartsWith("f.txt:5:1: error: this row seems to hold totals"))
        << last;
  }
  expect_faults({
      {"year,y,p\n2001,4.5,.1\n2002,5.1,.2\n2003,7.2,.3\n,16.8,.2\n", "5:1: error: this row seems"},
      {"year,y,p\n2001,4.5,.1\n2002,5.1,.2\n2003,7.2,.3\n,16.8,9\n", "5:1: error: this row seems"},
      {"site,y,x\na,4,.1\nb,5,.2\nc,7,.3\n,16,.2\n", "5:1: error: this row seems"},
      {"site,y,p\na,4,.1\nb,5,.2\nc,7,.3\nYhteensä,16,.2\n", "5:1: error: this row seems"},
      {"site,y\na,4\nb,5\nc,7\nMean,5.3\n", "5:1: error: this row seems"},
      {"site,y\na,4\nb,5\nc,70\nMedian,5\n", "5:1: error: this row seems"},
      {"y\n200\n90\n60\n30\n20\n", "2:1: error: this row seems"},
      {"y\n4\n5\n6\n15\n", "5:1: error: this row seems"},
      {"y;x\n0,5;1\n1,25;1\n1;1\n2,75;3\n", "5:1: error: this row seems"},
      {"site,year,y\nTotal,2020,3\na,2020,1\nb,2020,2\n", "2:1: error: this row seems"},
      {"site,y\na,1\na,2\na Total,3\nb,4\nb Total,4\nGrand Total,7\n", "4:1: error: this row seems"},
      {"y[] x[]\n4 1\n5 1\n6 1\n15 3\nEND\n", "5:1: error: this row seems"},
  });
}

TEST(Tables, TakeObservationsThatOnlyResembleTotals) {
  for (const char* content :
       {"y\n1\n2\n3\n", "y\n1\n1\n2\n4\n8\n16\n", "id,y\n1,4\n2,5\n3,6\n4,15\n",
        "season,y\nwinter,1\nspring,2\nsummer,3\n", "surgery,y\npartial,1\ntotal,0\npartial,1\ntotal,1\n",
        "firm,y\nBP,4\nTotal,7\nShell,5\n", "note,y\n,4\n,5\ntotal loss,2\n",
        "id,surgery,y\n1,Partial knee,4.2\n2,Revision,5.1\n3,Total hip,3.3\n4,Fusion,2.2\n",
        "x,surgery,y\n1,Partial knee,4.2\n2,Revision,5.1\n3,Total hip,3.3\n4,Fusion,2.2\n",
        "n,surgery,y\n2,Partial knee,4.2\n5,Revision,5.1\n7,Total hip,3.3\n4,Fusion,2.2\n",
        "y,dose\n2.1,0\n3.3,1\n4.2,2\n,3\n", "y,x\n2.1,0\n3.3,5\n4.2,10\n,15\n",
        "grade,y\nPoor,4.2\nGood,5.1\nExcellent,7.7\nAverage,3.3\n", "y\n20\n9\n6\n3\n2\n",
        "id,y\n1,200\n2,90\n3,60\n4,30\n5,20\n", "y,spare\n3,4\n1,5\n8,6\n2,15\n"})
    EXPECT_EQ(fault_of(content), kAccepted) << content;
}

TEST(Tables, NameWhatIsAmbiguous) {
  expect_faults({
      {"y,x\n5,1\n\"1,234\",1\n", "3:1: error: `1,234` in the column `y` may have either three decimals or"},
      {"y;x\n1.234;1\n", "2:1: error: `1.234` in the column `y` may have either"},
      {"y;x\n1,234;1.1\n", "2:1: error: `1,234` in the column `y` may have either"},
      {"id,y\na,1\n#a,2\n", "3:1: error: this row starts with `#`"},
      {"id,y\na,1\n#b,2\n", "3:1: error: this row starts with `#`"},
      {"id,y\na,1\n# b,2\n", "3:1: error: this row starts with `#`"},
      {"id,y\n1,1\n#2,2\n", "3:1: error: this row starts with `#`"},
      {"y,x[1]\n1,2\n#2,3\n3,4\n", "3:1: error: this row starts with `#`"},
      {"y,x\n1.234,\"1,2\"\n", "2:1: error: `1.234` in the column `y` may have either"},
      {"y;x\n1.5;1\n2,5;1\n", "3:1: error: `2,5` in the column `y` has another decimal mark"},
      {"y\n1\n\n2\n3\n", "4:1: error: the blank line above this one may be spacing or a missing value"},
      {"y\n1,7\n2,3\n", "2:1: error: these lines may hold a decimal comma, or a row number"},
  });
  EXPECT_THAT(File("y,x\n1,2\n,\n3,4\n").notes, ElementsAre(StartsWith("f.txt:4:1: warning: empty rows")));
  EXPECT_THAT(File("Title\ny,x\n1,2\n").notes, ElementsAre(StartsWith("f.txt:2: note: the table starts here")));
}

TEST(Tables, NameTheirFaults) {
  using std::string_literals::operator""s;
  expect_faults({
      {"y,x,z\n1,2,3\n\n4,5\n6,7,8\n", "4:1: error: this row has 2 fields, but the row on line 1 has 3"},
      {"y,x\n1,2\n3,4,5\n6,7\n", "3:1: error: this row has 3 fields"},
      {"y,x\n3,25,1\n4,5,2\n", "2:1: error: this row has 3 fields"},
      {"y,x,z,\n1,2,3,\n4,5,\n6,7,8,\n", "3:1: error: this row has 3 fields"},
      {"y[] x[]\n1 2\n3\n4 5\nEND\n", "3:1: error: this row has 1 field"},
      {"x,y\n1,2\n3,4.O7\n", "3:3: error: `4.O7` in the column `y` is not a number"},
      {"x,y\n1,1e999\n", "2:3: error: `1e999` in the column `y` is not a number"},
      {"y,x\n1,\"a\n2,\"b\"\n3,c\n", "2:3: error: this quotation mark is never closed"},
      {"y,x,y\n1,2,3\n", "1:5: error: `y` is given twice"},
      {"y[,1] y[,2000000000]\n1 2\n", "1:1: error: `y` has 2 columns, but its indices run up to"},
      {"1,2\n3,4\n", "1:1: error: this table has no header"},
      {"some words\n", "1:1: error: found no data"},
      {"\xFF\xFEy\0\n\0"s, " error: the file has NUL bytes"},
      {"PK\3\4\0\0"s, " error: the file has NUL bytes"},
  });
}

TEST(Formats, DamagedFilesAreReadWholeOrRefusedWithAPlace) {
  std::mt19937 engine(1);
  for (const char* sample :
       {"Title\n\"\",\"y\",x\na,0.5,\"1,200\"\n\"b\"\"\",NA,-3\n,,\n", "y[] m[,1] m[,2]\n1 2 3\n4 5 6\nEND\n",
        R"({"y": [[1.5, NaN], [null, "NA"]], "o": {"a": []}, "n": -Infinity})",
        "d <- structure(list(m = structure(.Data = 1:4, .Dim = c(2, 2)), n = 1), a = 'b')"}) {
    for (int i = 0; i < 3000; ++i) {
      const std::string content = damaged(sample, engine);
      const std::string message = refusal([&] {
        const File file(content);
        for (const auto& [name, array] : file.arrays) {
          array.raise_fault();
          EXPECT_TRUE(!array.numeric || data::element_count(array.extents) == array.values.size()) << content;
        }
      });
      ASSERT_THAT(message, testing::AnyOf(kAccepted, StartsWith("f.txt:"))) << content;
    }
  }
}

Lines warnings_with(const std::string& first, const std::string& second) {
  return api::read_problem(
             {text::make_source("m.bug", "model { m ~ dnorm(0, 1)  for (i in 1:2) { y[i] ~ dnorm(m, 1) } }"),
              {text::make_source("a.csv", first), text::make_source("b.csv", second)}})
      .warnings;
}

TEST(TablesInAModel, UnusedColumnsMayRepeatOrHoldTextAndShareOneWarning) {
  EXPECT_THAT(warnings_with("id,who,y,u,v\n1,ann,5,0,0\n2,bo,6,0,0\n", "id,who\n1,cy\n"),
              ElementsAre("a.csv: warning: the model does not use the columns `u`, `v`"));
}

TEST(TablesInAModel, AnErrorInTheModelKeepsTheNotesOnItsFiles) {
  EXPECT_THAT(refusal([] { return warnings_with("y\n5\n", "\n"); }),
              AllOf(StartsWith("m.bug:1:"), HasSubstr("\nb.csv: warning: the file holds no data")));
}

TEST(TablesInAModel, UsedColumnsMayNeitherRepeatNorHoldText) {
  EXPECT_THAT(refusal([] { return warnings_with("y\n5\n6\n", "id,y\n1,5\n2,6\n"); }),
              AllOf(StartsWith("b.csv:1:4: error: `y` is given twice"), HasSubstr("a.csv")));
  EXPECT_THAT(refusal([] { return warnings_with("y\n5\nsix\n", ""); }), StartsWith("a.csv:3:1: error: `six`"));
  EXPECT_THAT(refusal([] { return warnings_with("y,n\n5,1\n6,1\n", "y <- 1:2"); }), HasSubstr("`y` is given twice"));
}

}  // namespace
}  // namespace manychain::test::formats
