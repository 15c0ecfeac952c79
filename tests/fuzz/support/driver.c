/* Runs a target without libFuzzer: on each seed, and then on a fixed series of mutations of them.
 *
 *   TARGET ROUNDS SAVED SEED...
 *
 * Each input is written to SAVED first, so that one which fails is left there. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "fuzz.h"
#include "mad/util.h"

enum { LONGEST_INPUT = 32768, LONGEST_PIECE = 200, MOST_SECONDS = 60 };

typedef struct {
    uint8_t bytes[LONGEST_INPUT];
    size_t size;
} Input;

static size_t below(size_t limit)
{
    static unsigned short state[3];
    return limit ? (size_t)nrand48(state) % limit : 0;
}

static void read_seed(const char *path, Input *input)
{
    FILE *file = fopen(path, "rb");
    REQUIRE(file);
    input->size = fread(input->bytes, 1, sizeof input->bytes, file);
    REQUIRE(feof(file) && fclose(file) == 0);
}

/* Changes a byte or a digit, or moves the rest of the input to drop or repeat a piece. */
static void mutate(Input *input)
{
    const size_t at = below(input->size);
    const size_t length = below(IBS_MIN(input->size - at, (size_t)LONGEST_PIECE));
    uint8_t *here = input->bytes + at;
    const size_t choice = below(8);
    if (choice == 0) {
        memmove(here, here + length, input->size - at - length);
        input->size -= length;
    } else if (choice == 1 && input->size + length <= LONGEST_INPUT) {
        memmove(here + length, here, input->size - at);
        input->size += length;
    } else if (choice < 4) {
        *here = (uint8_t)below(256);
    } else {
        while (here + 1 < input->bytes + input->size && *here > 9 && (*here < '0' || *here > '9'))
            here++;
        *here = (uint8_t)((*here >= '0' ? '0' : 0U) + below(10));
    }
}

/* The copy has no slack, so that ASan sees a read past its end. */
static void run(const Input *input, int saved)
{
    REQUIRE(pwrite(saved, input->bytes, input->size, 0) == (ssize_t)input->size &&
            ftruncate(saved, (off_t)input->size) == 0);
    uint8_t *copy = memcpy(malloc(IBS_MAX(input->size, 1U)), input->bytes, input->size);
    alarm(MOST_SECONDS);
    LLVMFuzzerTestOneInput(copy, input->size);
    free(copy);
}

int main(int argc, char **argv)
{
    uint64_t rounds;
    REQUIRE(argc > 3 && ibs_parse_number(argv[1], &rounds));
    const size_t seeds = (size_t)argc - 3;
    const int saved = open(argv[2], O_WRONLY | O_CREAT, 0666);
    static Input input;
    for (size_t round = 0; round < seeds + rounds; round++) {
        read_seed(argv[3 + round % seeds], &input);
        for (size_t left = round < seeds ? 0 : 1 + below(3); left; left--)
            mutate(&input);
        run(&input, saved);
    }
    printf("%s: %zu seeds and %s mutations\n", argv[0], seeds, argv[1]);
    return unlink(argv[2]) != 0;
}
