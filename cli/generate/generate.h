/* Each prints one of the files in packaging/, made from the tables of commands and options. */
#ifndef GENERATE_GENERATE_H
#define GENERATE_GENERATE_H

void print_man_page(void);
void print_bash_completion(void);
void print_zsh_completion(void);

/* Each file says this in a comment. */
#define GENERATED_NOTICE "Do not edit: 'cmake --build build --target update_packaging' writes this."

#endif
