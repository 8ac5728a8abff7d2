#pragma once

/* `pmutool encode`: argv[0] is "encode". Returns the exit status. */
int encode_main(int argc, char **argv);
