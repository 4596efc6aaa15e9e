# The assembler reads these, so the compiler does not list them as dependencies.
$(O)/util/ui/html.o: $(wildcard util/ui/html/*)
