#include "liaisons/pipes/analyst.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "classes/scene/scene.hpp"
#include "director/client_code.hpp"
#include "director/native/class_builder.hpp"
#include "director/output.hpp"
#include "director/save_instructions.hpp"
#include "formats/input/data_file.hpp"
#include "liaisons/pipes/external_inputs.hpp"

namespace oscar::liaisons {
namespace {

/// Appends a value as words. Numbers keep all their digits, and lists are flattened.
void append_words(const Value& given, std::vector<std::string>& words) {
    const Value value = plain_value(given);
    if (const auto* list = value.as<List>()) {
        for (const Value& item : list->items) append_words(item, words);
    } else {
        words.push_back(value.is_number() ? fmt::format("{}", value.number()) : to_text(value));
    }
}

/// Parses a line as a number or a list of numbers, or else returns it as text.
Value parse_reply(Heap& heap, std::string_view line) {
    std::string spaced(line);
    std::replace(spaced.begin(), spaced.end(), ',', ' ');
    std::vector<Value> numbers;
    for (const std::string_view word : split_words(spaced)) {
        const std::optional<double> number = parse_number(word);
        if (!number) return heap.text(std::string(line));
        numbers.emplace_back(*number);
    }
    if (numbers.empty()) return heap.text(std::string(line));
    return numbers.size() == 1 ? numbers[0] : Value(heap.list(std::move(numbers)));
}

}  // namespace

void Analyst::on_save(SaveInstructions& instructions) const {
    if (session_) instructions.unsaved.emplace_back("the state of its program, which starts anew");
}

void Analyst::on_made() {
    forbid_client_call(director(), "start a program");
    session_.reset();  // a copy has a run of its own
    read_offset_ = 0;
}

std::string Analyst::output_name() const {
    return "<output of " + (name().empty() && !command_().empty() ? command_()[0] : label()) + ">";
}

void Analyst::set_command(const std::vector<Value>& words) {
    forbid_client_write(director(), "start a program");
    std::vector<std::string> arguments;
    for (const Value& word : words) append_words(word, arguments);
    if (std::any_of(arguments.begin(), arguments.end(),
                    [](const std::string& one) { return one.find('\0') != std::string::npos; }))
        throw Error("an argument cannot hold a zero byte");
    command_.set(std::move(arguments));
    command_span_ = director().current_span();
}

void Analyst::set_folder(const std::optional<std::string>& folder) {
    forbid_client_write(director(), "choose where a program runs");
    folder_.set(folder);
}

void Analyst::set_timeout(double seconds) {
    timeout_.set(seconds);
    if (session_) session_->timeout = seconds;
}

void Analyst::start() {
    SlotBase::forbid_in_binding("run a program");
    forbid_client_call(director(), "start a program");
    if (director().options.safe) throw Error("--safe allows no commands");
    if (command_().empty())
        throw Error(description() + " has no `command=`")
            .hint("give it a list, as in `command= (\"lmp\", \"-in\", \"in.melt\")`");
    stop();
    const std::string folder = command_span_.resolve(folder_().value_or(""));
    if (!folder.empty() && !std::filesystem::is_directory(folder))
        throw Error("there is no folder `" + folder + "` to run it in");
    try {
        session_ =
            director().service<ExternalInputs>().start({command_(), folder}, director().output().is_muted);
    } catch (Error& error) {
        const bool looks_like_shell = error.kind == Error::Kind::plain && command_().size() == 1 &&
                                      split_words(command_()[0]).size() > 1;
        throw std::move(error).hint(
            looks_like_shell ? "there is no shell: give the program and each argument as a text of its own"
                             : "");
    }
    session_->timeout = timeout_();
    read_offset_ = 0;
}

std::shared_ptr<ProgramSession> Analyst::session() {
    SlotBase::forbid_in_binding("talk to a program");
    forbid_client_call(director(), "talk to a program");
    if (!session_) start();
    return session_;
}

void Analyst::run() {
    if (session_ && session_->is_closed()) start();
    close();
    session_->await(formats::ByteSource::all);
}

void Analyst::stop() {
    if (session_) session_->program().stop();
}

void Analyst::tell(const Value& what) {
    if (session()->is_closed())
        throw Error("the input of " + description() + " has been closed").hint("`start!` runs it afresh");
    std::vector<std::string> words;
    append_words(what, words);
    session_->tell(joined(words, " ") + "\n");
}

Value Analyst::listen() {
    constexpr std::size_t max_bytes = 1 << 24;
    const formats::DataFile received(output_name(), session(), false);
    std::string line;
    while (!line.ends_with('\n')) {
        const std::string more = received.read_some(read_offset_ + line.size(), 4096);
        if (more.empty()) break;
        line += more.substr(0, std::min(more.find('\n'), more.size()) + 1);
        if (line.size() > max_bytes)
            throw session_->program().error_with_output("has written a line of more than 16 MB");
    }
    read_offset_ += line.size();
    return line.empty() ? Value() : parse_reply(director().heap, trimmed(line));
}

Value Analyst::ask(const Value& what) {
    tell(what);
    const Value received = listen();
    if (received.is_nil()) throw session_->program().error_with_output("has ended without an answer");
    answer_.set(received);
    return received;
}

Value Analyst::tick() {
    if (const classes::Scene* scene = classes::Scene::running(director());
        !session_ && scene != nullptr && may_be_set_by_client(director(), scene->cues)) {
        director().warn(Diagnostic("a console may not start " + description() + " by making it a cue"),
                        made_at());
        return {};
    }
    if (!question_().is_nil()) return ask(question_());
    if (const Value received = listen(); !received.is_nil()) answer_.set(received);
    return answer_();
}

std::string Analyst::output() {
    constexpr std::uint64_t max_bytes = 64 << 20;
    if (!session_ || !session_->is_closed()) close();
    const formats::DataFile received(output_name(), session_, false);
    if (received.size() > max_bytes)
        throw Error("the output of " + description() + " is more than 64 MB").hint("read it with a liaison");
    return received.read_all();
}

std::optional<int> Analyst::status() {
    return session_ && session_->has_read_to_end() ? session_->program().status() : std::nullopt;
}

void declare_analyst(Director& director) {
    using A = Analyst;
    ClassBuilder<A>(director, "OBJECT",
                    "Runs a program. Its output can be a liaison's `file=`, or it answers line by line. It "
                    "starts when it is first needed.")
        .kept()
        .slot("command", &A::command_, &A::command, &A::set_command,
              "The program and its arguments. No shell reads them.")
        .slot("folder", &A::folder_, &A::folder_, &A::set_folder,
              "Where it runs. With nil, in the script's folder.")
        .slot("timeout", &A::timeout_, &A::timeout_, &A::set_timeout,
              "The longest that OSCAR waits for an answer, for more output, or for `run!`.",
              {"seconds", positive})
        .slot("question", &A::question_, "What `tick!` asks; bind it with `~`.")
        .slot("answer", &A::answer_, "What it last answered.")
        .method("start!", &A::start, "Starts it afresh, and does not wait.")
        .method("run!", &A::run, "Closes its input and waits for its end. It is an error if it fails.")
        .method("tell: values", &A::tell, "Sends it a line: the values, parted by spaces.")
        .method("listen!", &A::listen,
                "Its next line, as a number, a list of numbers or text; nil once it has ended.")
        .method("ask: values", &A::ask, "Tells it, and gives its next line, which becomes the `answer`.")
        .method("tick!", &A::tick, "Asks the `question` or, with none, takes its next line as the `answer`.")
        .method("close!", &A::close, "Closes its input.")
        .method("stop!", &A::stop, "Ends it, and whatever it has started.")
        .method("output?", &A::output, "All that it prints, once it has ended.")
        .method("status?", &A::status, "Its exit status, once it has been waited for; otherwise nil.");
}

}  // namespace oscar::liaisons
