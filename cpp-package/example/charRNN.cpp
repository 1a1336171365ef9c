// An LSTM that learns to predict the next byte of a text, and then writes some text of its own.
#include <cstdio>
#include <fstream>

#include "layers.h"
#include "training.h"

using namespace example;

const int kAlphabet = 256;
const size_t kMaxTextSize = 64 << 20;

// From bytes of shape (batch, time) to probabilities of shape (batch * time, kAlphabet).
Symbol CharRnn(int hidden, int layers) {
  const Symbol embedded = Embedding("embed", Symbol("data"), Symbol(), kAlphabet, 64);
  // Each sequence starts afresh. The extent 0 stands for the batch size, which is inferred.
  const Symbol zeros =
      Operator("_zeros").SetParam("shape", Shape(layers, 0, hidden)).CreateSymbol();
  const Symbol states = RNN("lstm", SwapAxis(embedded, 0, 1), Symbol("lstm_weight"), zeros, zeros,
                            Symbol(), hidden, layers, RNNMode::kLstm);
  const Symbol scores = Dense("scores", Reshape(SwapAxis(states, 0, 1), Shape(-3, 0)), kAlphabet);
  return SoftmaxOutput("softmax", scores, Reshape(Symbol("label"), Shape(-1)));
}

std::vector<float> ReadText(const std::string& path) {
  std::ifstream in(path, std::ios::binary);
  std::vector<float> text;
  for (int byte; text.size() <= kMaxTextSize && (byte = in.get()) != EOF;) {
    text.push_back(static_cast<float>(byte));
  }
  if (text.empty() || text.size() > kMaxTextSize) {
    throw std::runtime_error(path + (text.empty() ? " is missing or empty" : " is over 64 MiB") +
                             ".\nGive --data a folder with any plain text as input.txt; "
                             "a megabyte or more works best.");
  }
  return text;
}

// Cuts text[begin, end) into sequences. Each one's labels are the same bytes, one further on.
std::shared_ptr<DataIter> Sequences(const std::vector<float>& text, size_t begin, size_t end,
                                    int length, int batch_size) {
  const Shape shape(static_cast<index_t>((end - begin - (end > begin)) / length), length);
  if (shape[0] < static_cast<index_t>(batch_size)) {
    throw std::runtime_error("the text is too short; try a smaller --batch-size or --length");
  }
  return Batches(NDArray(&text[begin], shape, Context::cpu()),
                 NDArray(&text[begin + 1], shape, Context::cpu()), batch_size);
}

// Continues `window` by drawing one byte at a time, each given the bytes before it.
void Write(const Symbol& net, Arrays arrays, const Context& device, std::vector<float> window,
           int count) {
  const index_t length = static_cast<index_t>(window.size());
  arrays["data"] = NDArray(Shape(1, length), device);
  arrays["label"] = NDArray(window, Shape(1, length), device);
  const std::unique_ptr<Executor> executor(net.SimpleBind(device, arrays));
  for (int i = 0; i < count; ++i) {
    arrays["data"].SyncCopyFromCPU(window);
    executor->Forward(false);
    const NDArray odds = executor->outputs[0].Slice(length - 1, length);
    const NDArray drawn =
        Operator("_sample_multinomial").SetParam("dtype", "float32")(odds).Invoke()[0];
    window.erase(window.begin());
    window.push_back(drawn.Copy(Context::cpu()).At(0));
    // An undertrained network can draw control codes, which would upset a terminal.
    const int byte = static_cast<int>(window.back());
    std::putchar(byte >= ' ' || byte == '\n' ? byte : ' ');
  }
  std::putchar('\n');
}

int main(int argc, char** argv) {
  Program program("Trains an LSTM on a text, and then writes in its style.");
  std::string folder = "data";
  int length = 64, hidden = 256, layers = 2, generate = 400;
  program.Option("--data", &folder, "folder with input.txt");
  program.Option("--length", &length, "bytes in a training sequence");
  program.Option("--hidden", &hidden, "units in a layer");
  program.Option("--layers", &layers, "LSTM layers");
  program.Option("--generate", &generate, "bytes to write after training", 0);
  Settings settings;
  settings.batch_size = 32;
  settings.learning_rate = 0.003f;
  settings.AddOptions(&program);
  return program.Run(argc, argv, [&] {
    Trainer trainer(settings);
    const std::vector<float> text = ReadText(folder + "/input.txt");
    const size_t split = text.size() / 10 * 9;
    const Symbol net = CharRnn(hidden, layers);
    const Arrays weights =
        trainer.Fit(net, {Sequences(text, 0, split, length, settings.batch_size),
                          Sequences(text, split, text.size(), length, settings.batch_size)});
    Write(net, weights, trainer.device(), {text.begin(), text.begin() + length}, generate);
  });
}
