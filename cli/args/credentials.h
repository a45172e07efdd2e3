/* Keeps passwords out of sight. They are cut out of the arguments before anything else happens, and
 * after that neither a message nor `ps` can show them. A mistyped address has no sure place for its
 * password, so it ends the run there, and is not shown. */
#ifndef ARGS_CREDENTIALS_H
#define ARGS_CREDENTIALS_H

void hide_credentials(int argc, char **argv);

#endif
