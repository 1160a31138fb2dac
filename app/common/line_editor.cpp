#include <fmt/core.h>
#include <histedit.h>
#include <langinfo.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <filesystem>

#include "app/common/line_input.hpp"
#include "app/common/terminal.hpp"
#include "base/interrupt.hpp"
#include "base/text.hpp"

namespace oscar::app {
namespace {

/// Lays out words in as many columns as fit the terminal.
std::string as_table(const std::vector<std::string>& words, int columns) {
    constexpr std::size_t max_shown = 200;
    int width = 0;
    for (const std::string& word : words) width = std::max(width, count_characters(word) + 2);
    const std::size_t in_a_row = std::max(columns / width, 1);
    const std::size_t shown = std::min(words.size(), max_shown);
    std::string table;
    for (std::size_t i = 0; i < shown; ++i)
        table += (i + 1) % in_a_row == 0 || i + 1 == shown ? words[i] + "\n"
                                                           : fmt::format("{:<{}}", words[i], width);
    return words.size() > shown ? table + fmt::format("and {} more\n", words.size() - shown) : table;
}

class LineEditor final : public LineInput {
public:
    LineEditor(std::function<Completion(const std::string&)> complete, std::string history_file,
               std::function<bool()> on_signal)
        : complete_(std::move(complete)),
          on_signal_(std::move(on_signal)),
          history_file_(std::move(history_file)) {
        // Scripts are UTF-8, and libedit drops what its locale cannot spell.
        std::setlocale(LC_CTYPE, "");
        if (std::string_view(nl_langinfo(CODESET)) != "UTF-8") std::setlocale(LC_CTYPE, "C.UTF-8");
        // The prompt goes to standard error if standard output is redirected.
        editor_ = el_init("oscar", stdin, isatty(STDOUT_FILENO) != 0 ? stdout : stderr, stderr);
        history_ = history_init();
        constexpr int lines_kept = 5000;
        history(history_, &event_, H_SETSIZE, lines_kept);
        history(history_, &event_, H_SETUNIQUE, 1);
        if (!history_file_.empty()) history(history_, &event_, H_LOAD, history_file_.c_str());

        el_set(editor_, EL_CLIENTDATA, this);
        el_set(editor_, EL_EDITOR, "emacs");
        el_set(editor_, EL_HIST, history, history_);
        el_set(editor_, EL_PROMPT, +[](EditLine* editor) { return of(editor).prompt_.c_str(); });
        el_set(
            editor_, EL_ADDFN, "complete", "Complete a word",
            +[](EditLine* editor, int) { return of(editor).on_tab(); });
        el_set(editor_, EL_BIND, "^I", "complete", nullptr);
        el_set(editor_, EL_BIND, "^R", "em-inc-search-prev", nullptr);
        el_set(editor_, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
        el_set(editor_, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
        el_source(editor_, nullptr);
    }
    LineEditor(const LineEditor&) = delete;
    LineEditor& operator=(const LineEditor&) = delete;
    ~LineEditor() override {
        el_end(editor_);
        history_end(history_);
    }

    std::optional<std::string> read(const std::string& prompt) override {
        prompt_ = prompt;
        el_resize(editor_);
        // libedit would show the prompt first, and a key that came in between would be taken by the terminal.
        el_set(editor_, EL_PREP_TERM, 1);
        int length = 0;
        const char* typed = el_gets(editor_, &length);
        while (typed == nullptr && length < 0 && errno == EINTR && on_signal_ && interrupting_signal == 0) {
            const std::string so_far(el_line(editor_)->buffer, el_line(editor_)->lastchar);
            std::fputs("\r\x1b[K", stderr);
            if (!on_signal_()) return std::nullopt;
            if (!so_far.empty()) el_push(editor_, so_far.c_str());
            el_set(editor_, EL_PREP_TERM, 1);
            typed = el_gets(editor_, &length);
        }
        if (interrupting_signal != 0) el_reset(editor_);
        check_interrupt();
        if (typed == nullptr || length <= 0) return std::nullopt;
        std::string_view rest = typed;
        std::string line(take_line(rest));
        if (!trimmed(line).empty()) add_to_history(line);
        return line;
    }

    bool has_more_waiting() override {
        pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
        return poll(&input, 1, 0) > 0;
    }

private:
    static LineEditor& of(EditLine* editor) {
        void* self = nullptr;
        el_get(editor, EL_CLIENTDATA, &self);
        return *static_cast<LineEditor*>(self);
    }

    void add_to_history(const std::string& line) {
        history(history_, &event_, H_ENTER, line.c_str());
        if (history_file_.empty()) return;
        // A history that cannot be kept is not worth an error.
        std::error_code ignored;
        std::filesystem::create_directories(std::filesystem::path(history_file_).parent_path(), ignored);
        history(history_, &event_, H_SAVE, history_file_.c_str());
    }

    unsigned char on_tab() {
        const LineInfo* line = el_line(editor_);
        const std::string typed(line->buffer, line->cursor);
        if (trimmed(typed).empty()) {
            el_insertstr(editor_, "    ");
            return CC_REFRESH;
        }
        const Completion found = complete_(typed);
        const std::size_t length = found.typed;
        const std::vector<std::string>& choices = found.choices;
        if (choices.empty()) return CC_ERROR;
        const std::string& first = choices.front();
        std::size_t prefix_length =
            std::mismatch(first.begin(), first.end(), choices.back().begin(), choices.back().end()).first -
            first.begin();
        while (prefix_length < first.size() && is_continuation_byte(first[prefix_length])) --prefix_length;
        if (prefix_length > length)
            el_insertstr(editor_, first.substr(length, prefix_length - length).c_str());
        if (prefix_length > length || choices.size() == 1) return CC_REFRESH;
        FILE* screen = nullptr;
        el_get(editor_, EL_GETFP, 1, &screen);
        std::fputs(("\n" + as_table(choices, terminal_size(fileno(screen)).columns)).c_str(), screen);
        return CC_REDISPLAY;
    }

    std::function<Completion(const std::string&)> complete_;
    std::function<bool()> on_signal_;
    std::string history_file_;
    std::string prompt_;
    EditLine* editor_ = nullptr;
    ::History* history_ = nullptr;
    HistEvent event_{};
};

}  // namespace

std::unique_ptr<LineInput> open_line_editor(std::function<Completion(const std::string&)> complete,
                                            const std::string& history_file,
                                            std::function<bool()> on_signal) {
    return std::make_unique<LineEditor>(std::move(complete), history_file, std::move(on_signal));
}

}  // namespace oscar::app
