#include "cli/usage/completion.h"

#include <array>

#include "base/text.h"
#include "cli/options.h"
#include "render/layout.h"
#include "spec/catalog.h"
#include "spec/load.h"

namespace slipway::cli {
namespace {

// By the name of a value.
constexpr auto kFileValues = std::to_array<std::string_view>({"FILE", "PATH", "PLAN", "BACKUP"});

// The words that begin as the one being typed does.
class Offer {
 public:
  explicit Offer(std::string typed) : typed_(std::move(typed)) {}

  // What is typed up to the last `separator` stays, and the words are offered after it.
  void KeepUpTo(char separator) {
    if (const size_t at = typed_.rfind(separator); at != std::string::npos) kept_ = typed_.substr(0, at + 1);
  }
  void Add(const std::string& word, std::string_view meaning = "") {
    if ((kept_ + word).starts_with(typed_)) lines_ += kept_ + word + "\t" + Join(Words(meaning), " ") + "\n";
  }
  std::string Answer() const { return "words\n" + lines_; }

 private:
  std::string typed_;
  std::string kept_;
  std::string lines_;
};

void AddCommands(const Command& parent, Offer& offer) {
  for (const Command& command : parent.commands) offer.Add(command.name(), command.summary);
}

void AddHosts(const std::string& file, Offer& offer) {
  const spec::LoadResult loaded = spec::LoadFile(file.empty() ? Options().file : file);
  if (!loaded.spec) return;
  for (const auto& [name, host] : render::ListedHosts(*loaded.spec))
    offer.Add(name, "In the pool " + host.pool);
}

void AddKeys(Offer& offer) {
  for (const spec::Place* place : spec::AllPlaces()) {
    // A shell would take the brackets for a pattern.
    std::string key = place->path;
    std::erase_if(key, [](char c) { return c == '[' || c == ']'; });
    offer.Add(key, place->doc().substr(0, place->doc().find(". ")));
  }
}

std::string CompleteValue(const Command& program, const Parameter& parameter, const Reading& reading,
                          Offer offer) {
  if (Contains(kFileValues, parameter.value)) return "files\n";
  if (parameter.value == "DIR") return "folders\n";
  if (parameter.repeats && !parameter.choices.empty()) offer.KeepUpTo(',');
  for (const std::string& choice : parameter.choices) offer.Add(choice);
  if (parameter.value == "HOST") AddHosts(reading.file, offer);
  if (parameter.value == "KEY") AddKeys(offer);
  if (parameter.value == "COMMAND") AddCommands(program, offer);
  return offer.Answer();
}

}  // namespace

std::string Complete(const Command& program, std::vector<std::string> words) {
  if (words.empty()) words.emplace_back();
  const std::string typed = words.back();
  words.pop_back();
  const Reading reading = Read(program, words);
  const Command& command = *reading.command;
  Offer offer(typed);
  if (reading.ended) return offer.Answer();
  if (reading.awaited != nullptr && !(reading.awaited->value_is_optional && typed.starts_with('-')))
    return CompleteValue(program, *reading.awaited, reading, offer);
  if (const size_t equals = typed.find('='); typed.starts_with("--") && equals != std::string::npos) {
    const Parameter* option = command.Option(typed.substr(0, equals));
    offer.KeepUpTo('=');
    return option != nullptr ? CompleteValue(program, *option, reading, offer) : offer.Answer();
  }
  if (!typed.starts_with('-')) {
    if (const Parameter* position = command.Position(reading.positions.size()))
      return CompleteValue(program, *position, reading, offer);
    if (!command.commands.empty()) {
      if (reading.positions.empty()) AddCommands(command, offer);
      return offer.Answer();
    }
  }
  for (const Parameter& option : command.options) offer.Add(option.flags.back(), option.summary);
  offer.Add("--help", "Show this command's help");
  return offer.Answer();
}

}  // namespace slipway::cli
