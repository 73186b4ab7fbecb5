#include <regex>
#include <sstream>

#include "tests/support/cases.hpp"
#include "tests/support/test.hpp"
#include "tests/support/tool.hpp"

namespace vkdrift::test {
namespace {

namespace fs = std::filesystem;

/// Follows a page. It runs each line of a `sh` block, finds each line of a `text` block in what the
/// block before it printed, and saves a block that follows "`name`:" as that file.
class Reader : public Workspace {
 public:
  /// Returns the number of commands.
  std::size_t follow(const char* file) {
    std::istringstream page(read_file(file));
    std::string introduction;
    for (std::string line; std::getline(page, line);) {
      if (line.starts_with("```")) {
        follow_block(line.substr(3), page, std::exchange(introduction, ""));
      } else if (!line.empty()) {
        introduction = line;
      }
    }
    return commands_;
  }

 private:
  void follow_block(const std::string& language, std::istream& page, std::string introduction) {
    if (language == "sh") printed_.clear();
    std::string block;
    for (std::string line; std::getline(page, line) && line != "```";) {
      block += line + '\n';
      if (language == "sh") run(line);
      if (language == "text") CHECK_CONTAINS(printed_, line);
    }
    if ((language != "glsl" && language != "json") || !introduction.ends_with("`:")) return;
    introduction.resize(introduction.size() - 2);
    write(introduction.substr(introduction.rfind('`') + 1), block);
  }

  void run(const std::string& line) {
    std::string command = line;
    // The project's own targets are what runs this test.
    if (line.starts_with("make ") && !line.starts_with("make -C"))
      command = R"(MAKEFLAGS= make -C "$PROJECT" --dry-run)" + line.substr(4);
    if (contains(line, "--watch"))
      command = "mkfifo pipe; " + line.substr(0, line.find('#')) +
                " >pipe & grep -q Watching pipe && kill $!";
    const Finished finished = shell(command);
    printed_ += finished.out;
    ++commands_;
    INFO(line, "\n", finished.out, finished.err);
    // A gate's verdict on times is this machine's.
    if (contains(line, "--against") && finished.exit_code == 1) {
      CHECK_CONTAINS(finished.out, "1 slower");
    } else {
      CHECK(finished.exit_code == (contains(line, "# exits 1") ? 1 : 0));
    }
  }

  std::string printed_;
  std::size_t commands_ = 0;
};

std::set<std::string> anchors_of(const fs::path& file) {
  std::istringstream page(read_file(file));
  std::set<std::string> anchors;
  for (std::string line; std::getline(page, line);) {
    if (!line.starts_with('#')) continue;
    std::string anchor;
    for (const unsigned char c : line.substr(line.find(' ') + 1)) {
      if (c == ' ' || c == '-') anchor += '-';
      if (std::isalnum(c) != 0 || c == '_') anchor += static_cast<char>(std::tolower(c));
    }
    anchors.insert(anchor);
  }
  return anchors;
}

TEST_CASE_FIXTURE(Reader, "the README leads from a race to its line, and through a capture") {
  CHECK(follow("README.md") >= 8);
  CHECK(fs::exists(path() / "taken/capture.json"));
}

TEST_CASE_FIXTURE(Reader, "the commands of the guide to your own shader do what it says") {
  CHECK(follow("docs/guide.md") >= 6);
  CHECK_CONTAINS(read_file(path() / "tuned.json"), "row_sum.comp");
}

TEST_CASE_FIXTURE(Reader, "the commands of the guide to gating do what it says") {
  write("cases/c.json", config_of(R"("op": "exp", "backends": ["vulkan"], "variants": ["vec4"],
      "inputs": {"x": {"dtype": "f32", "shape": [8], "random": {}}})"));
  REQUIRE(shell("git init -qb main && git add . && "
                "git -c user.name=test -c user.email=test@example.org commit -qm cases")
              .exit_code == 0);
  CHECK(follow("docs/gating.md") >= 2);
  CHECK_CONTAINS(read_file(path() / "junit.xml"), "<testcase");
}

TEST_CASE_FIXTURE(Reader, "the commands of the guide to device bugs do what it says") {
  CHECK(follow("docs/device-bugs.md") >= 6);
  CHECK_CONTAINS(read_file(path() / "small.json"), "flush");
}

TEST_CASE_FIXTURE(Reader, "the targets that the page on installing names exist") {
  CHECK(follow("docs/installing.md") >= 2);
}

TEST_CASE("the manual's links lead to files and headings that exist") {
  std::vector<fs::path> pages{"README.md"};
  for (const auto& entry : fs::directory_iterator("docs")) {
    if (entry.path().extension() == ".md") pages.push_back(entry.path());
  }
  const std::regex link(R"(\]\(([^)#:]*)(#([^)]*))?\))");
  for (const fs::path& page : pages) {
    const std::string text = read_file(page);
    for (std::sregex_iterator found(text.begin(), text.end(), link), end; found != end; ++found) {
      const fs::path target = found->length(1) == 0 ? page : page.parent_path() / found->str(1);
      CHECK_MESSAGE((fs::exists(target) &&
                     (found->length(3) == 0 || anchors_of(target).contains(found->str(3)))),
                    page.string(), ": ", found->str());
    }
  }
}

}  // namespace
}  // namespace vkdrift::test
