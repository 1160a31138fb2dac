#include <fmt/format.h>

#include "base/file.hpp"
#include "base/text.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

class Consoles : public Workspace {
protected:
    void SetUp() override {
        Workspace::SetUp();
        write("live.osc", R"(
            FLAG new: done; SCALAR new: level; SCALAR new: ticks;
            ACTOR new: ball modeler= [SPHERE new!] color= "red";
            SCENE new: film fps= 50 run= { wait({ return done.value; }, 120); } tick_actions= { ticks + 1; }
                end_actions= { print("level", level.value); } start!;)");
    }

    /// Runs shell commands while the film does, and then ends it, which must go well. `say TEXT` is a
    /// console, and `await TEXT ANSWER` asks until it gets that answer.
    static Outcome during(const std::string& commands, const std::string& options = "--realtime --no-film") {
        const Outcome outcome = shell(fmt::format(R"sh(
            oscar live.osc --listen film.sock {} >film.out 2>film.err & film=$!
            say() {{ printf '%s\n' "$@" | oscar console film.sock; }}
            await() {{ for i in $(seq 600); do kill -0 $film || break; [ "$(say "$1" 2>&1)" != "$2" ] || return 0; sleep 0.05; done; echo "never: $1"; }}
            await 1 1
            {}
            say 'done= true;' >/dev/null 2>&1; wait $film)sh",
                                                  options, commands));
        EXPECT_EQ(outcome.status, 0) << read_file("film.err");
        return outcome;
    }
};

TEST_F(Consoles, AnswersAndErrorsGoToWhoeverAsked) {
    const Outcome outcome = during(R"sh(
        say 'level= 3;' 'level.value * 2' 'print("mine");' 'ball color?' 'function twice(x) {' '  return 2 * x;' '}' 'twice(4)'
        say 'ball colour= "blue";' 'level?'; echo "status $?")sh");
    EXPECT_EQ(outcome.printed, "6\nmine\n(1, 0, 0)\n8\n3\nstatus 1\n");
    EXPECT_THAT(outcome.messages, HasSubstr("<console>:1:6: error:"));
    EXPECT_THAT(outcome.messages, HasSubstr("did you mean `color=`"));
    EXPECT_EQ(read_file("film.out"), "level 3\n");
    EXPECT_EQ(read_file("film.err"), "listening on film.sock\n");
}

TEST_F(Consoles, TheSocketIsItsOwnersAloneAndGoesWithTheFilm) {
    EXPECT_EQ(
        during(
            "stat -c %a film.sock; echo '1 + 1' | nc -NU film.sock; oscar live.osc --listen film.sock 2>&1")
            .printed,
        "600\n2\noscar: error: cannot listen on film.sock: Address already in use\n");
    EXPECT_FALSE(stamp_of("film.sock"));
    // One that a killed film has left is replaced, but no other file.
    shell("python3 -c \"import socket; socket.socket(socket.AF_UNIX).bind('film.sock')\"");
    EXPECT_EQ(during("").printed, "");
    write("notes", "mine");
    EXPECT_EQ(shell("oscar live.osc --listen notes").status, 1);
    EXPECT_EQ(read_file("notes"), "mine");
    EXPECT_THAT(shell("oscar live.osc --listen film.sock --safe").messages,
                HasSubstr("--safe allows no sockets"));
}

TEST_F(Consoles, APortIsOnLoopbackAndWantsItsToken) {
    const Outcome outcome = shell(R"sh(
        oscar live.osc --listen 0 --realtime --no-film >film.out 2>film.err & film=$!
        for i in $(seq 600); do grep -q token film.err && break; sleep 0.05; done
        port=$(sed 's/.*127.0.0.1:\([0-9]*\);.*/\1/' film.err); token=$(sed 's/.* //' film.err)
        echo ${#token}; grep -c "0100007F:$(printf %04X $port) 00000000:0000 0A" /proc/net/tcp
        printf 'level= 1;\nlevel= 2;\n' | nc -N 127.0.0.1 $port
        echo 'level= 4;' | OSCAR_TOKEN=$(echo $token | tr 0-9a-f 1-9a-f0) oscar console $port 2>&1; echo "status $?"
        printf '%s\nlevel?\n' $token | nc -N 127.0.0.1 $port
        echo 'level.value + 5' | OSCAR_TOKEN=$token oscar console $port
        # This one may or may not still be there to hear that the script has ended.
        echo 'done= true;' | OSCAR_TOKEN=$token oscar console $port >/dev/null; wait $film)sh");
    EXPECT_EQ(outcome.printed,
              "32\n1\ntoken:\noscar: error: that is not the token\noscar: error: that is not the "
              "token\nstatus 1\ntoken:\n0\n5\n");
    EXPECT_EQ(read_file("film.out"), "level 0\n");
}

TEST_F(Consoles, TheLogCanBeFollowed) {
    during(R"sh(
        printf '.log\nlevel= 7;\n' | nc -NU film.sock >followed & follower=$!
        await 'level?' 7
        say 'print("private");' 'done= true;' >/dev/null; wait $follower)sh");
    EXPECT_EQ(read_file("followed"), "level 7\nthe script has ended\n");
}

TEST_F(Consoles, AnAgentGoesWhenItsConnectionDrops) {
    EXPECT_EQ(during(R"sh(
        say 'level= 1;'; mkfifo first second
        nc -U film.sock <first & one=$!; exec 3>first
        nc -U film.sock <second & two=$!; exec 4>second
        echo 'AGENT new: left attach: level write: (level, 10);' >&3
        echo 'AGENT new: right weight= 3 attach: level write: (level, 2);' >&4
        await 'level?' 4
        kill -KILL $two; await 'level?' 10
        kill -KILL $one; await 'AGENT new: left; print("free");' free
        say 'level= 5;' 'level?')sh")
                  .printed,
              "5\n");
}

TEST_F(Consoles, NothingThatOneSendsStallsOrEndsTheFilm) {
    for (const auto& [statement, complaint] : std::vector<std::pair<std::string, std::string>>{
             {"while true { }", "would hold the film up"},
             {"while true { try { while true { } } catch e { } }", "would hold the film up"},
             {"range(50000000)", "would hold the film up"},
             {"SCRIPT new! run= { wait(0.02); while true { } } start!;", "would hold the film up"},
             {"CUE new! duration= 1 tick_actions= \"while true { }\" start!;", "would hold the film up"},
             {"function f(x) { while x > 0 { } return 1; } SCALAR new: n; ball opacity~ f(n); MOVE new! "
              "target= n to= 1 duration= 0.1 start!; "
              "CUE new! duration= 1 tick_actions= { ball opacity?; } start!;",
              "would hold the film up"},
             {"SCRIPT new! run= { wait(0.02); throw \"oops\"; } start!;", "oops"},
             {"MOVE new! target= ball slot= \"opacity\" to= \"much\" duration= 0.1 start!;", "error"},
             {"function again() { SCRIPT new! run= { again(); } start!; } again();",
              "would hold the film up"},
             {"ANALYST new! command= \"sleep 1000\";", "a console may not start a program"},
             {"RENDERER new! file= \"a.txt\";", "a console may not write a file"},
             {"RENDERER new! write: 1;", "a console may not write a file"},
             {"! sleep 1000", "a console may not run a command"},
             {std::string(70'000, 'x'), "64 KB at most"}}) {
        write("statement", statement + "\n");
        const Outcome outcome = during(R"sh(
            nc -U film.sock <statement >reply & client=$!
            for i in $(seq 600); do grep -q error reply && break; sleep 0.05; done
            await "ticks.value > $(say 'ticks?') + 5" true; kill $client 2>/dev/null)sh");
        EXPECT_EQ(outcome.printed, "") << statement;
        EXPECT_THAT(read_file("reply"), HasSubstr(complaint));
        EXPECT_EQ(read_file("film.err"), "listening on film.sock\n");
    }
}

TEST_F(Consoles, AChangeThatBreaksTheFilmIsUndone) {
    write("live.osc",
          "ACTOR new: crate modeler= [BOX new!] body= [BODY new!]; CAMERA new: eye position= (0, 0, 9);" +
              read_file("live.osc"));
    for (const auto& [statement, complaint] : std::vector<std::pair<std::string, std::string>>{
             {"ball parent= nobody;", "unknown name `nobody`"},
             {"ACTOR new: extra position= (1, 2);", "three numbers"},
             {"ball.parent = ball;", "taken back"},
             {"eye position= (0, 0, 0);", "taken back"},
             {"ACTOR new: extra body= [BODY new!];", "taken back"},
             {"HINGE new: extra;", "taken back"}}) {
        write("statement", statement + "\n");
        const Outcome outcome = during(R"sh(
            nc -U film.sock <statement >reply & client=$!
            for i in $(seq 600); do grep -q error reply && break; sleep 0.05; done
            say 'ACTOR new: extra;' 'eye.position' 'ball.parent'; kill $client)sh",
                                       "--realtime --size 16x16 --quality draft");
        EXPECT_EQ(outcome.printed, "(0, 0, 9)\nnil\n") << statement << outcome.messages;
        EXPECT_THAT(read_file("reply"), HasSubstr(complaint));
    }
}

TEST_F(Consoles, UnfinishedInputAndScriptsOfADisconnectedClientSetNothing) {
    EXPECT_EQ(during(R"sh(
        printf 'level = 12' | nc -NU film.sock; say 'level?'
        say 'SCRIPT new! run= { wait(0.5); AGENT new! attach: level write: (level, 7); } start!;'
        await 'level?' 7; await 'level why: "value"' "$(echo '`value` of the SCALAR `level` is 7: left by a rule that has ended')")sh")
                  .printed,
              "oscar: error: the last line has no end, so it was not carried out\n0\n");
}

TEST_F(Consoles, AtATerminalItCompletesAndOutlivesCtrlC) {
    EXPECT_EQ(during(R"sh(
        terminal() { tmux -S terminal "$@"; }
        see() { for i in $(seq 600); do terminal capture-pane -p | grep -qF "$1" && return; sleep 0.05; done; echo "never: $1"; }
        terminal new-session -d "$(command -v oscar) console film.sock; echo status \$?; sleep 100"; see 'film>'
        terminal send-keys 'print(1 +' Enter; see '...>'; terminal send-keys C-c; see 'film>'
        await 'ticks.value > 25' true
        terminal send-keys '.log' Enter 'ball opa' Tab; see 'ball opacity'
        say 'done= true;' >/dev/null; see 'level 0'; see 'status 0'; terminal kill-server)sh")
                  .printed,
              "");
}

TEST_F(Consoles, ClientsThatNeitherWriteNorReadBlockNobody) {
    write("clients.py", R"(
import socket, subprocess
def connect():
    one = socket.socket(socket.AF_UNIX)
    one.connect("film.sock")
    return one
silent, halting, deaf = connect(), connect(), connect()
halting.sendall(b"level= (1 +")
try:
    while True:
        deaf.sendall(b"range(2000);\n" * 10)
except OSError:
    print("dropped", flush=True)
subprocess.run(["oscar", "console", "film.sock"], input=b"6 * 7\n")
)");
    EXPECT_EQ(during("timeout 100 python3 clients.py").printed, "dropped\n42\n");
}

TEST_F(Consoles, WhatTheySayIsInTheFilm) {
    during(
        "await 'ticks.value > 3' true; say 'ball color= \"blue\";'; await \"ticks.value > $(say 'ticks?') + "
        "3\" true",
        "--realtime --size 32x32 --quality draft -o film.mkv");
    const std::vector<Image> frames = decode("film.mkv");
    EXPECT_GT(rgb_at(frames.at(0), 16, 16)[0], 2 * rgb_at(frames.at(0), 16, 16)[2]);
    EXPECT_GT(rgb_at(frames.back(), 16, 16)[2], 2 * rgb_at(frames.back(), 16, 16)[0]);
}

TEST_F(Consoles, AFilmThatNobodyTalksToIsTheSameAndIsDrawnOnce) {
    write("a.osc", "ACTOR new! modeler= [BOX new!]; SCENE new: film cues= [ORBIT new! duration= 1] start!;");
    shell(
        "oscar a.osc --size 64x48 -o plain.mkv --no-cache; oscar a.osc --size 64x48 -o live.mkv --listen s "
        "--stats stats.json");
    EXPECT_TRUE(decode("plain.mkv") == decode("live.mkv"));
    EXPECT_EQ(shell("ls cache/oscar/frames/*/* | wc -l").printed, "24\n");
}

TEST_F(Consoles, RealtimeNeverRunsAheadOfTheClock) {
    write("a.osc", "SCENE new: film duration= 1 start!;");
    const std::vector<double> times =
        numbers_in(shell("date +%s.%N; oscar a.osc --realtime --no-film; date +%s.%N").printed);
    EXPECT_GE(times.at(1) - times.at(0), 1);
}

}  // namespace
}  // namespace oscar::test
