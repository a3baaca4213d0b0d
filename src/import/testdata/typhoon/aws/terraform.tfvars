name = "harbour"
