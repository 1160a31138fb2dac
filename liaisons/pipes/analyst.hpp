#pragma once

// ANALYST: runs an external program, whose output feeds a liaison or answers a script line by line.

#include "director/convert.hpp"
#include "liaisons/pipes/program_session.hpp"

namespace oscar::liaisons {

class Analyst final : public Object {
public:
    static constexpr const char* class_name = "ANALYST";

    /// Starts the program, unless it has been started.
    std::shared_ptr<ProgramSession> session();
    /// The name that a liaison's messages use for the program's output.
    std::string output_name() const;

    void on_made() override;
    void on_save(SaveInstructions& instructions) const override;
    void on_deleted() override { stop(); }

private:
    friend void declare_analyst(Director& director);

    void set_command(const std::vector<Value>& words);
    std::vector<std::string> command() const { return command_(); }
    void set_folder(const std::optional<std::string>& folder);
    void set_timeout(double seconds);
    void start();
    void run();
    void stop();
    void close() { session()->tell(""); }
    void tell(const Value& what);
    Value listen();
    Value ask(const Value& what);
    Value tick();
    std::string output();
    std::optional<int> status();

    Slot<std::vector<std::string>> command_;
    Slot<std::optional<std::string>> folder_;
    Slot<double> timeout_{600};
    Slot<Value> question_;
    Slot<Value> answer_;
    SourceSpan command_span_;
    std::shared_ptr<ProgramSession> session_;
    std::uint64_t read_offset_ = 0;
};

}  // namespace oscar::liaisons
