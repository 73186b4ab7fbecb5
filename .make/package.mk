# make install, deb and dist.

.PHONY: install uninstall deb dist

install: all
	@sh .make/install.sh $(BUILD)/vkdrift "$(DESTDIR)$(PREFIX)"

uninstall:
	@sh .make/install.sh --remove "$(DESTDIR)$(PREFIX)"

deb: all
	@$(call install_packages,dpkg-dev)
	@sh .make/deb.sh $(BUILD)/vkdrift $(VERSION) $(BUILD)

dist: all
	@sh .make/dist.sh $(BUILD)/vkdrift $(VERSION) $(BUILD)
