/* timed FILE COMMAND...: runs the command, and writes its wall seconds and peak KiB to FILE. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "mad/util.h"

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    const int64_t start = ibs_now_us();
    const pid_t child = fork();
    if (child == 0) {
        execvp(argv[2], argv + 2);
        _exit(127);
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0)
        return 126;
    const double seconds = (double)(ibs_now_us() - start) / 1e6;
    FILE *out = fopen(argv[1], "w");
    if (!out)
        return 126;
    (void)fprintf(out, "seconds %.6f kib %ld\n", seconds, usage.ru_maxrss);
    (void)fclose(out);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
