// Saving never destroys a file, and loading takes every kind that Python writes.
#include <fcntl.h>
#include <mxnet-cpp/autograd.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "common.h"

// Mounting takes privileges, so this name is made to answer as a mount point does.
extern "C" int rename(const char* from, const char* to) noexcept {
  if (std::strstr(to, "mounted") == nullptr) return renameat(AT_FDCWD, from, AT_FDCWD, to);
  errno = EBUSY;
  return -1;
}

namespace files {

// Saves something whose file grows with `size`.
typedef void (*Saver)(const std::string& path, mx_uint size);

const Saver kSavers[] = {
    [](const std::string& path, mx_uint size) {
      NDArray::Save(path, Arrays{{"w", Full(Shape(size), 1)}});
    },
    [](const std::string& path, mx_uint size) {
      NDArray::Save(path, std::vector<NDArray>{Full(Shape(size), 1)});
    },
    [](const std::string& path, mx_uint size) { Symbol(std::string(4 * size, 'x')).Save(path); },
    [](const std::string& path, mx_uint size) {
      const OptimizerPtr optimizer = NewOptimizer("sgd");
      optimizer->SetParam("lr", 0.1)->SetParam("momentum", 0.9);
      optimizer->Update(0, Full(Shape(size), 1), Full(Shape(size), 1));
      checkpoint::SaveOptimizer(path, *optimizer);
    },
};

std::string Expected(Saver save, mx_uint size) {
  save("expected", size);
  return ReadFile("expected");
}

struct stat StatusOf(const char* path) {
  struct stat status = {};
  lstat(path, &status);
  return status;
}

bool HasDrafts() { return std::system("find . -name '*.part' | grep -q .") == 0; }

struct AlmostFullDisk {
  AlmostFullDisk() {
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit small = {2000, usual.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
  }
  ~AlmostFullDisk() { setrlimit(RLIMIT_FSIZE, &usual); }
  rlimit usual;
};

// Permissions do not bind root.
struct OrdinaryUser {
  OrdinaryUser() {
    chmod(".", 0777);
    if (user == 0) REQUIRE(seteuid(65534) == 0);
  }
  ~OrdinaryUser() { CHECK(seteuid(user) == 0); }
  const uid_t user = geteuid();
};

void CheckGrowsShrinksAndSurvives(Saver save, const std::string& path) {
  for (mx_uint size : {5000, 10}) {
    save(path, size);
    CHECK((ReadFile(path) == Expected(save, size)));
  }
  // The smaller overrun fails only when the last buffer is flushed.
  for (mx_uint size : {600, 100000}) {
    const AlmostFullDisk full;
    CHECK_FAILS(save(path, size), ("cannot write " + path + ": File too large").c_str());
  }
  CHECK((ReadFile(path) == Expected(save, 10)));
  CHECK(!HasDrafts());
}

TEST_SUITE_BEGIN("files");

TEST_CASE("a save that fails throws, and leaves the old file") {
  for (Saver save : kSavers) {
    CheckGrowsShrinksAndSurvives(save, "plain file");
    CheckGrowsShrinksAndSurvives(save, std::string(255, 'n'));
    CHECK_FAILS(save("python", 1), "Is a directory");
    CHECK_FAILS(save("/dev/full", 1), "No space left");
  }
}

TEST_CASE("a reader of the old file sees all of it, and the new one keeps its permissions") {
  for (Saver save : kSavers) {
    WriteFile("private", "old");
    chmod("private", 0640);
    if (geteuid() == 0) REQUIRE(chown("private", 12, 34) == 0);
    const struct stat before = StatusOf("private");
    std::ifstream reader("private");
    save("private", 10);
    CHECK(std::string(std::istreambuf_iterator<char>(reader), {}) == "old");
    CHECK(StatusOf("private").st_mode == before.st_mode);
    CHECK(StatusOf("private").st_uid == before.st_uid);
    CHECK(StatusOf("private").st_gid == before.st_gid);
  }
}

TEST_CASE("a mount point is overwritten in place") {
  for (Saver save : kSavers) {
    WriteFile("mounted", "old");
    CheckGrowsShrinksAndSurvives(save, "mounted");
  }
}

TEST_CASE("a file in a read-only folder is overwritten, and a read-only file is not") {
  std::remove("expected");
  const OrdinaryUser user;
  mkdir("closed", 0755);
  WriteFile("closed/file", "old");
  WriteFile("protected", "old");
  chmod("closed", 0555);
  chmod("protected", 0444);
  for (Saver save : kSavers) {
    CheckGrowsShrinksAndSurvives(save, "closed/file");
    CHECK_FAILS(save("closed/new", 1), "closed/new: Permission denied");
    CHECK_FAILS(save("protected", 1), "protected: Permission denied");
  }
  CHECK(ReadFile("protected") == "old");
  chmod("closed", 0755);
}

TEST_CASE("symbolic links stay, even if they lead nowhere yet") {
  mkdir("runs", 0755);
  REQUIRE(symlink("runs/latest", "link") == 0);
  REQUIRE(symlink("7.params", "runs/latest") == 0);
  REQUIRE(symlink("loop", "loop") == 0);
  for (Saver save : kSavers) {
    std::remove("runs/7.params");
    CheckGrowsShrinksAndSurvives(save, "link");
    CHECK(S_ISLNK(StatusOf("link").st_mode));
    CHECK(S_ISREG(StatusOf("runs/7.params").st_mode));
    CHECK_FAILS(save("loop", 1), "symbolic links");
  }
}

TEST_CASE("pipes, devices and open files get the bytes") {
  REQUIRE(mkfifo("pipe", 0600) == 0);
  for (Saver save : kSavers) {
    std::future<std::string> received = std::async(std::launch::async, ReadFile, "pipe");
    save("pipe", 50000);
    CHECK((received.get() == Expected(save, 50000)));
    save("/dev/null", 1);

    // As with `program > file`.
    std::FILE* const redirected = std::fopen("redirected", "w+");
    std::fflush(stdout);
    const int terminal = dup(1);
    dup2(fileno(redirected), 1);
    save("/dev/stdout", 10);
    dup2(terminal, 1);
    close(terminal);
    CHECK((ReadFile("/dev/fd/" + std::to_string(fileno(redirected))) == Expected(save, 10)));
    std::fclose(redirected);

    save("file://by-url", 10);
    CHECK((ReadFile("by-url") == Expected(save, 10)));
  }
  std::future<void> sent = std::async(std::launch::async, kSavers[0], "pipe", 50000);
  CHECK(NDArray::LoadToMap("pipe").at("w").Size() == 50000);
}

TEST_CASE("threads may save to one path at once") {
  const Arrays arrays[] = {{{"w", Full(Shape(9000), 1)}}, {{"w", Full(Shape(10), 2)}}};
  const auto save_and_load = [&](int which) {
    for (int i = 0; i < 20; ++i) {
      NDArray::Save("contended", arrays[which]);
      NDArray::Load("contended");
    }
  };
  std::future<void> other = std::async(std::launch::async, save_and_load, 0);
  CHECK_NOTHROW(save_and_load(1));
  CHECK_NOTHROW(other.get());
}

TEST_CASE("files are byte for byte those of Python") {
  NDArray::Save("map", NDArray::LoadToMap("python/map"));
  CHECK((ReadFile("map") == ReadFile("python/map")));
  for (const std::string name : {"list", "nothing"}) {
    NDArray::Save(name, NDArray::LoadToList("python/" + name));
    CHECK((ReadFile(name) == ReadFile("python/" + name)));
  }
}

TEST_CASE("a model of NumPy mode loads, runs, learns and saves") {
  const std::string bytes = ReadFile("python/numpy-results");
  const Arrays python = NDArray::LoadFromBufferToMap(bytes.data(), bytes.size());
  const float expected = typed::Item<float>(python.at("output"));
  const checkpoint::Model model = checkpoint::Load("python/numpy", 0);
  CHECK(model.args.at("scale").GetShape().empty());
  CHECK(typed::Item<float>(model.args.at("scale")) == 2);

  Arrays arguments = model.args;
  arguments["data"] = python.at("data");
  const ExecutorPtr executor(model.symbol.SimpleBind(cpu, arguments));
  executor->Forward(false);
  CHECK(typed::Item<float>(executor->outputs[0]) == doctest::Approx(expected));

  const autograd::Block net(model);
  const autograd::Record record;
  const NDArray output = net(python.at("data"));
  autograd::Backward(output);
  CHECK(typed::Item<float>(output) == doctest::Approx(expected));
  CheckClose(autograd::Grad(net.Weights().at("dense_weight")), python.at("grad"));

  checkpoint::Save("numpy", 3, model);
  NDArray::Save("scalar", python);
  CHECK(typed::Item<float>(NDArray::LoadToMap("scalar").at("output")) == expected);
  int mode = -1;
  MXIsNumpyShape(&mode);
  CHECK(mode == 0);
}

TEST_CASE("a scalar computes as one") {
  const NDArray scale = checkpoint::Load("python/numpy", 0).args.at("scale");
  CHECK(typed::Item<float>(scale * scale + 1) == 5);
  CHECK_THROWS_AS(Full(Shape(9), 1) + scale, dmlc::Error);
  for (const char* name : {"sgd", "adam", "adagrad"}) {
    const NDArray weight = scale.Copy(cpu), vector = Array({2});
    const OptimizerPtr optimizer = NewOptimizer(name);
    optimizer->Update(0, weight, scale);
    optimizer->Update(1, vector, Array({2}));
    CHECK(typed::Item<float>(weight) == First(vector));
    checkpoint::SaveOptimizer("scalar.state", *optimizer);
    CHECK_NOTHROW(checkpoint::LoadOptimizer("scalar.state", NewOptimizer(name).get()));
  }
}

TEST_CASE("a program in NumPy mode loads a classic file") {
  int before = 0;
  MXSetIsNumpyShape(1, &before);
  CHECK(NDArray::LoadToList("python/list").size() == 2);
  MXSetIsNumpyShape(before, &before);
  CHECK(before == 1);
}

TEST_SUITE_END();

}  // namespace files
