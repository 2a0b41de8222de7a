#include "libgadget/params/params.h"

#include <unistd.h>

#include <boost/test/unit_test.hpp>
#include <filesystem>
#include <fstream>

#include "tests/params/refusal.h"

namespace weft {
namespace {

using Words = std::vector<std::string>;

constexpr ParamSpec kTable[] = {
    {"OutputDir", ParamType::text, kRequired, "", "A path."},
    {"BoxSize", ParamType::real, "100", "kpc/h", "A length.", kPositive},
    {"Nmesh", ParamType::integer, kAutomatic, "", "A count.", ParamRange::at_least(2)},
    {"Verbose", ParamType::flag, "0", "", "A switch."},
    {"OutputList", ParamType::list, "", "", "Some times.", kPositive},
    accepted("NumWriters", ParamType::integer),
};

Params parse(std::string_view text, const Words& overrides = {}) {
  return Params::from_text({kTable}, text, overrides, "a.txt");
}

}  // namespace

BOOST_AUTO_TEST_SUITE(params)

BOOST_AUTO_TEST_CASE(files_as_people_save_them_read_like_clean_ones) {
  for (const std::string_view text : {
           "OutputDir = my out\nBoxSize = 67.77\nNmesh = 16\nVerbose = 1\nOutputList = 0.1,1\n",
           "\xEF\xBB\xBFOutputDir=my "
           "out\r\nBoxSize=67.77\r\n\r\nNmesh=16\r\nVerbose=1\r\nOutputList=.1,1.",
           "OutputDir my out \rBoxSize 67.77\rNmesh 16.0\rVerbose yes\rOutputList 0.1 1\r",
           "\toutputdir\t\"my out\" # a\nBOXSIZE +6.777E1%b\n% c\nnmesh = 1.6e1\nverbose True\n"
           "OutputList = '0.1, 1,'",
       }) {
    BOOST_TEST_CONTEXT(text) {
      const Params params = parse(text);
      BOOST_TEST(params.text("OutputDir") == "my out");
      BOOST_TEST(params.real("BoxSize") == 67.77);
      BOOST_TEST(params.integer("Nmesh") == 16);
      BOOST_TEST(params.flag("Verbose"));
      BOOST_TEST(params.list("OutputList") == (std::vector{0.1, 1.0}));
    }
  }
}

BOOST_AUTO_TEST_CASE(bad_lines_are_refused_with_file_line_and_key) {
  const std::pair<const char*, const char*> cases[] = {
      {"Nmesh 64.5", "a.txt:3: Nmesh: expected a whole number"},
      {"Nmesh 64abc", "a.txt:3: Nmesh: expected a finite number"},
      {"Nmesh 64 64", "a.txt:3: Nmesh: expected a finite number"},
      {"Nmesh 9007199254740993", "a.txt:3: Nmesh: expected a whole number below"},
      {"Nmesh 1", "a.txt:3: Nmesh: expected a value at least 2"},
      {"BoxSize 0", "a.txt:3: BoxSize: expected a value above 0"},
      {"BoxSize -1", "a.txt:3: BoxSize: expected a value above 0"},
      {"BoxSize nan", "a.txt:3: BoxSize: expected a finite number"},
      {"BoxSize inf", "a.txt:3: BoxSize: expected a finite number"},
      {"BoxSize 1e999", "a.txt:3: BoxSize: expected a finite number"},
      {"BoxSize 67,77", "a.txt:3: BoxSize: expected a finite number"},
      {"BoxSize = # none", "a.txt:3: 'BoxSize': has no value"},
      {"BoxSize \"1", "a.txt:3: 'BoxSize': the closing quote is missing"},
      {"OutputList \"1\", 2", "a.txt:3: 'OutputList': text follows"},
      {"OutputList 0.1, x", "a.txt:3: OutputList: expected a finite number, found 'x'"},
      {"OutputList 0.1, -2", "a.txt:3: OutputList: expected a value above 0"},
      {"Verbose 2", "a.txt:3: Verbose: expected 0 or 1"},
      {"NumWriters many", "a.txt:3: NumWriters: expected a finite number"},
      {"outputdir y", "a.txt:3: OutputDir: already set at a.txt:1"},
      {"BoxSzie 1", "a.txt:3: unknown parameter 'BoxSzie'; did you mean BoxSize?"},
      {"Temperature 1", "a.txt:3: unknown parameter 'Temperature'; `weft params`"},
  };
  for (const auto& bad : cases) {
    BOOST_TEST(
        refused_with(bad.second, [&] { parse(std::string("OutputDir x\r\n\n") + bad.first); }));
  }
  BOOST_TEST(refused_with("a.txt: OutputDir: required", [] { parse(""); }));
  BOOST_TEST(refused_with("a.txt:1: OutputDir: must not be empty", [] { parse("OutputDir ''"); }));
  BOOST_TEST(refused_with("a.txt:1: OutputDir: why",
                          [] { parse("OutputDir x").refuse("OutputDir", "why"); }));
}

BOOST_AUTO_TEST_CASE(overrides_win_and_are_checked_alike) {
  const Params params = parse("BoxSize 1\nNmesh 8", {"boxsize=2", "OutputDir=run#1", "Nmesh=-1"});
  BOOST_TEST(params.real("BoxSize") == 2);
  BOOST_TEST(params.text("OutputDir") == "run#1");
  BOOST_TEST(!params.given("Nmesh"));
  BOOST_TEST(refused_with("--set: Nmesh: expected", [] { parse("OutputDir x", {"Nmesh=x"}); }));
  BOOST_TEST(refused_with("--set: 'Nmesh': has no value", [] { parse("OutputDir x", {"Nmesh"}); }));
}

BOOST_AUTO_TEST_CASE(resolved_text_gives_the_same_values_again) {
  Params params = parse("OutputDir \"50% #1\"\nOutputList 0.30000000000000004 1\nNumWriters 4");
  BOOST_CHECK_THROW(params.integer("Nmesh"), std::logic_error);
  params.resolve("Nmesh", 96);
  BOOST_TEST(!params.given("Nmesh"));

  const Params again = parse(params.resolved_text());
  BOOST_TEST(again.text("OutputDir") == "50% #1");
  BOOST_TEST(again.integer("Nmesh") == 96);
  BOOST_TEST(again.list("OutputList").front() == 0.1 + 0.2);
}

BOOST_AUTO_TEST_CASE(only_given_names_are_listed_as_without_effect) {
  Params params = parse("OutputDir x\nnumwriters 4\nVerbose 1");
  params.mark_without_effect("Verbose");
  params.mark_without_effect("BoxSize");
  BOOST_TEST(params.without_effect() == (Words{"Verbose", "NumWriters"}));
}

BOOST_AUTO_TEST_CASE(help_is_a_parameter_file_of_the_defaults) {
  const std::string help = describe_parameters({kTable});
  BOOST_TEST(help.find("# A length. Unit: kpc/h. Allowed: above 0.\nBoxSize = 100\n") != help.npos);
  BOOST_TEST(parse(help, {"OutputDir=x"}).resolved_text() == parse("OutputDir x").resolved_text());
}

BOOST_AUTO_TEST_CASE(unreadable_binary_and_oversized_files_are_refused) {
  const auto folder = std::filesystem::temp_directory_path();
  const std::string path = folder / ("weft-params-" + std::to_string(getpid()));
  const auto read = [&] { return Params({kTable}, path); };
  BOOST_TEST(refused_with(path + ": cannot be read", read));
  BOOST_TEST(refused_with("cannot be read", [&] { Params({kTable}, folder); }));
  std::ofstream(path) << "OutputDir x\n";
  BOOST_TEST(read().text("OutputDir") == "x");
  std::ofstream(path) << std::string("O\0u\0", 4);
  BOOST_TEST(refused_with("UTF-16", read));
  std::ofstream(path) << std::string(Params::kMaxFileBytes + 1, '#');
  BOOST_TEST(refused_with("longer than the limit", read));
  std::filesystem::remove(path);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace weft
